"""Self-contained HTML pages, in which users' text stays text and their secrets are masked."""

import base64
import functools
import io
from typing import TYPE_CHECKING, Any

import jinja2
from jinja2.filters import do_truncate
from markupsafe import Markup

from pairsift.core.masking import mask, mask_message

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TEMPLATE_FOLDERS = ("templates", "server/static")


def render(template: str, **values: Any) -> str:
    """Fill one of the pages in `templates/`. Every value is masked and escaped.

    A text that is cut or split before it comes here must be masked before that.
    """
    return _environment().get_template(template).render(**values)


def png(figure: "Figure") -> bytes:
    """A figure as an image that is the same on every run."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=110, metadata={"Software": None})
    return buffer.getvalue()


def _image_address(image: bytes) -> Markup:
    return Markup("data:image/png;base64," + base64.b64encode(image).decode())


def _masked(value: Any) -> Any:
    if isinstance(value, Markup | jinja2.Undefined | int | float):  # markup is what a template or macro has made
        return value
    return mask_message(str(value))


@jinja2.pass_environment
def _truncated(environment: jinja2.Environment, text: str, *arguments: Any, **options: Any) -> str:
    return do_truncate(environment, mask(text), *arguments, **options)


def _split_after(text: str, length: int) -> tuple[str, str]:
    """A masked text's opening, of whole words if it has spaces, and its rest. A short rest is not split off."""
    masked = mask(text)
    if len(masked) <= 1.25 * length:
        return masked, ""
    last_space = masked.rfind(" ", length // 2, length)
    end = last_space if last_space > 0 else length
    return masked[:end], masked[end:]


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        # The reports share their colours with the servers' pages.
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader("pairsift.web", name) for name in _TEMPLATE_FOLDERS]),
        autoescape=True,
        finalize=_masked,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["image"] = _image_address
    environment.filters["truncate"] = _truncated
    environment.filters["split_after"] = _split_after
    environment.filters["count"] = "{:,}".format
    return environment
