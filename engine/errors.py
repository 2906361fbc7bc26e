"""The one exception that users are meant to see."""


class InputError(ValueError):
    """Something the user gave cannot be used. `field` is the dotted key of the setting at fault."""

    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(f"{field}: {message}" if field else message)
        self.message = message
        self.field = field

    def within(self, parent: str) -> "InputError":
        return type(self)(self.message, f"{parent}.{self.field}" if self.field else parent)
