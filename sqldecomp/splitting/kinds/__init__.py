"""The method `kinds`: by a column that names them, else by shapes, else by values."""
