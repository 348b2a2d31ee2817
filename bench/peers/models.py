"""The four calls as pydantic models."""

from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

Minutes = Annotated[int, Field(ge=0, le=40320)]


class Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Flat(Closed):
    station: str = Field(min_length=1, max_length=200)
    direction: Literal["arrivals", "departures"]
    limit: int = Field(ge=1, le=20)
    step_free: bool = False
    line: str = Field("", max_length=8)


class Contact(Closed):
    name: str = Field(min_length=1)
    email: str = Field(pattern=r"^[\w.+-]+@[a-z0-9-]+(\.[a-z0-9-]+)+$")
    role: Literal["sender", "receiver", "observer"]
    notify: bool


class Depot(Closed):
    kind: Literal["depot"]
    site: str
    dock: str = Field(pattern=r"^[A-Z]-\d{3}$")


class Locker(Closed):
    kind: Literal["locker"]
    url: str = Field(pattern="^https://")
    code: str | None


class Door(Closed):
    kind: Literal["door"]
    phone: str = Field(pattern=r"^\+\d{7,15}$")


class Push(Closed):
    kind: Literal["push"]
    minutes: Minutes


class Email(Closed):
    kind: Literal["email"]
    minutes: Minutes
    subject: str = Field(max_length=100)


class Nested(Closed):
    title: str = Field(min_length=1, max_length=200)
    instructions: str = Field(max_length=2000)
    earliest: AwareDatetime
    latest: AwareDatetime
    zone: str = Field(pattern="^[A-Za-z_]+/[A-Za-z_]+$")
    service: Literal["economy", "standard", "express"]
    contacts: list[Contact] = Field(min_length=1, max_length=50)
    destination: Depot | Locker | Door = Field(discriminator="kind")
    alerts: list[Annotated[Push | Email, Field(discriminator="kind")]] = Field(max_length=5)
    marks: set[Annotated[str, Field(pattern="^[a-z0-9-]+$")]]


class Code(Closed):
    path: str = Field(pattern=r"^[\w./-]+$", max_length=255)
    content: str
    mode: Literal["create", "replace", "append"]


class Row(Closed):
    id: int = Field(ge=1, le=10**9)
    lot: str = Field(pattern=r"^[A-Z]{3}-\d{5}$")
    name: str = Field(min_length=1, max_length=100)
    price: float = Field(ge=0)
    count: int = Field(ge=0, le=100_000)
    state: Literal["stored", "sown", "expired"]
    marks: list[str] = Field(max_length=8)
    note: str | None


class Records(Closed):
    table: str = Field(pattern="^[a-z_]+$")
    rows: list[Row] = Field(max_length=10_000)


MODELS: dict[str, type[BaseModel]] = {"flat": Flat, "nested": Nested, "code": Code, "records": Records}
