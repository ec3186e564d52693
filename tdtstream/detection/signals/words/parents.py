"""Which `parent_id` each of an engine's outlines stands for."""

from msgspec import Struct, field


class Parents(Struct, array_like=True):
    #: By the outline's number. No outline has the number 0.
    ids: list[str] = field(default_factory=lambda: [""])
    numbers: dict[str, int] = {}
    #: Stored with the rest, since the engine's lists of anchors still name outlines that are gone.
    free: list[int] = []

    def claim(self, parent_id: str) -> int:
        number = self.numbers.get(parent_id)
        if number is None:
            if not self.free:
                self.free.append(len(self.ids))
                self.ids.append("")
            number = self.numbers[parent_id] = self.free.pop()
            self.ids[number] = parent_id
        return number

    def release(self, parent_id: str) -> int:
        number = self.numbers.pop(parent_id)
        self.ids[number] = ""
        self.free.append(number)
        return number

    def copy(self) -> "Parents":
        return Parents(self.ids.copy(), self.numbers.copy(), self.free.copy())
