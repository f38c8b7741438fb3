"""Results as HTML that needs no script, font or network: a page of its own, or a fragment for a notebook."""

from .rendering import fragment, html_report

__all__ = ["fragment", "html_report"]
