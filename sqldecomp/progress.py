"""What a long job tells its caller while it runs."""


class Progress:
    """The silent listener. The command line overrides it to draw a bar."""

    def start(self, task: str, steps: int | None = None) -> None:
        """A new phase begins. `steps` is None where its length is unknown."""

    def expect(self, seconds: float) -> None:
        """The exact pass over the table, still to come, should take about this long."""

    def say(self, message: str) -> None:
        """The caller should know this before the work goes on."""

    def advance(self, steps: int = 1) -> None:
        """Part of the current phase is done."""
