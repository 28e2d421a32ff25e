"""The types of flow parameters, by which wrong values are refused before any work starts."""

from pathlib import PurePath
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from kpipe.labelling.spec import check_heads
from kpipe.languages import AUTO, chosen_language
from kpipe.storage.names import check_name


def _as_text(value: object) -> object:
    """Prefect's own command line reads `-p corpus=2024` as a number."""
    return str(value) if isinstance(value, PurePath | int | float) and not isinstance(value, bool) else value


def _as_list(value: object) -> object:
    value = _as_text(value)
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def _as_code(option: str) -> str:
    language = chosen_language(option)
    return language.code if language else AUTO


Text = Annotated[str, Field(min_length=1), BeforeValidator(_as_text)]
Texts = Annotated[list[Text], Field(min_length=1), BeforeValidator(_as_list)]
Name = Annotated[Text, AfterValidator(check_name)]
LanguageOption = Annotated[Text, AfterValidator(_as_code)]
Heads = Annotated[Text, AfterValidator(check_heads)]
Count = Annotated[int, Field(ge=1, lt=2**62)]
Natural = Annotated[int, Field(ge=0, lt=2**62)]
