"""Links that are relative to the page, since a proxy may serve it under a prefix unknown here."""

from fastapi import Request


def root(request: Request) -> str:
    """The way from the requested page to the study's root, such as `../..`."""
    # As the browser sees the path: an encoded slash is no folder.
    depth = request.scope["raw_path"].count(b"/") - 1
    return "/".join([".."] * depth) or "."


def without_final_slash(request: Request) -> str | None:
    """Where a request was meant to go, if its path ends in a slash."""
    path = request.scope["raw_path"].decode("latin-1")
    if not path.endswith("/") or not path.strip("/"):
        return None
    query = request.url.query
    return f"{root(request)}/{path.strip('/')}{query and '?'}{query}"
