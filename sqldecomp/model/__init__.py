"""Values, columns, conditions, trees and their file. No SQL and no I/O."""
