"""Name the project that a folder belongs to, from git's files: running git would cost more than a whole recall."""

from __future__ import annotations

import os

from .records import text_if_readable

GLOBAL = ""
EVERY = "*"


class Place(str):
    """Hold a project's name as seen from a folder, with what else is known of that folder."""

    package = ""  # the path from the top of the repository
    top = ""  # the folder at that top; empty without git
    folder = ""  # that one, or without git the folder itself
    own_name = ""  # what the folder calls it, if it is stored under another name
    mark = ""  # tells its checkout from any other, wherever it moves and whatever its remote becomes
    parents: tuple[str, ...] = ()  # the projects that it lies in, and whose memories it sees

    def called(self, name: str) -> Place:
        place = Place(name)
        vars(place).update(vars(self), own_name=self.own_name or str(self))
        return place


def package_in(project: str) -> str:
    return project.package if isinstance(project, Place) else ""


def parents_of(project: str) -> tuple[str, ...]:
    return project.parents if isinstance(project, Place) else ()


def mark_of(project: str) -> str:
    """Return what tells a project's folder from any other, wherever it moves; empty for a mere name."""
    return (project.mark or _inode(project.folder)) if isinstance(project, Place) else ""


def aliases(project: str) -> list[str]:
    """Return all that a project, and each that it lies in, can be known by: names, folders and marks."""
    if not isinstance(project, Place):
        return [project]
    found, folder = [str(project), project.own_name, project.mark], project.folder
    while folder not in ("", "/"):
        found += [folder, _inode(folder)]
        folder = os.path.dirname(folder)
    return [*filter(None, found), *(alias for parent in project.parents for alias in aliases(parent))]


def made_at(mark: str) -> int:
    """Return when the checkout that has a mark was made, in nanoseconds. A faithful copy gives the same."""
    return int(mark.partition(" ")[0] or 0)


def are_apart(package: str, other: str) -> bool:
    """Tell whether two folders of a repository are different packages: neither holds the other."""
    common = os.path.commonpath([package.lstrip("/"), other.lstrip("/")])
    return bool(package and other) and common not in (package, other)


def current_project() -> str:
    try:
        return project_of(os.getcwd())
    except FileNotFoundError:  # the working directory was deleted
        return GLOBAL


def project_named(given: str | None) -> str:
    """Return the project that a user means: a path such as `.` stands for its own, and None for the current one."""
    if given is None:
        return current_project()
    if given.startswith((".", "/", "~")) and os.path.isdir(folder := os.path.expanduser(given)):
        return project_of(folder)
    return given


def project_of(folder: str) -> str:
    """Return the git remote, else the main checkout's path, else the folder's. The home folder is no project."""
    start = folder = os.path.realpath(folder)
    outside, above = (os.path.realpath(os.path.expanduser("~")), "/"), []
    while folder not in outside:
        if os.path.exists(os.path.join(folder, ".git")):
            return _checkout(folder, start)
        above.append(_printable(folder))
        folder = os.path.dirname(folder)
    if not above:
        return GLOBAL
    place = Place(above[0])
    place.folder, place.parents = above[0], tuple(above[1:])
    return place


def branch_of(folder: str) -> str:
    """Return the git branch that is checked out there; empty if none is."""
    folder = os.path.realpath(folder)
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return ""
    _, is_branch, name = _git_file(folder, "HEAD").strip().partition("ref: refs/heads/")
    return name if is_branch and name != ".invalid" else ""  # the placeholder of a repository that uses reftables


def repository_at(top: str) -> str:
    """Return the git folder that all of a checkout's worktrees share."""
    return os.path.realpath(os.path.join(_git_folder(top), _git_file(top, "commondir").strip()))


def tip_of(top: str, branch: str) -> str:
    """Return the commit that a branch is at; empty if there is no such branch."""
    repository, name = repository_at(top), f"refs/heads/{branch}"
    if loose := text_if_readable(os.path.join(repository, name)).strip():
        return loose
    before, found, _ = text_if_readable(os.path.join(repository, "packed-refs")).partition(f" {name}\n")
    return before.rpartition("\n")[2] if found else ""


def own_tip_of(top: str, branch: str) -> str:
    """Return the last commit of a branch that has moved since it was made, also if it was deleted after a checkout."""
    if tip := tip_of(top, branch):
        return (
            tip if text_if_readable(os.path.join(repository_at(top), "logs/refs/heads", branch)).count("\n") > 1 else ""
        )
    before, was_left, _ = _git_file(top, "logs/HEAD").rpartition(f"\tcheckout: moving from {branch} to ")
    has_moved = was_left and "\tcommit" in before.rpartition(f" to {branch}\n")[2]
    return before.rpartition("\n")[2].partition(" ")[0] if has_moved else ""


def is_trunk(top: str, branch: str) -> bool:
    """Tell whether a branch is the one into which the others are merged."""
    remote = text_if_readable(os.path.join(repository_at(top), "refs/remotes/origin/HEAD")).strip()
    return branch in ("main", "master", "trunk", remote.removeprefix("ref: refs/remotes/origin/"))


def has_file(top: str, path: str) -> bool:
    """Tell whether a checkout has a file of this path, from its top or from any folder."""
    return os.path.lexists(os.path.join(top, path)) or f"/{path}\0" in _git_file(top, "index")


def path_in(project: str, path: str) -> str:
    """Return a file's path from the top of its repository or project; the whole path if it lies in neither."""
    tops = [getattr(project, "folder", ""), project]
    if not any(path.startswith(f"{top}/") for top in tops if top) and os.path.isdir(folder := os.path.dirname(path)):
        tops = [getattr(project_of(folder), "top", "")]  # another worktree
    return next((path.removeprefix(f"{top}/") for top in tops if top and path.startswith(f"{top}/")), path)


def is_clone(top: str) -> bool:
    """Tell whether a checkout came from elsewhere, rather than from `git init` in a folder that was there."""
    return "\tclone: from " in text_if_readable(os.path.join(repository_at(top), "logs/HEAD")).partition("\n")[0]


def is_tracked(path: str) -> bool:
    """Tell whether a file is part of the repository that it lies in."""
    place = project_of(os.path.dirname(path := os.path.realpath(path)))
    if not (isinstance(place, Place) and place.top):
        return False
    if not path.isprintable():  # it cannot be looked up in git's index, and must not pass for the user's own
        return True
    index = _git_file(place.top, "index")
    is_packed = index.startswith("DIRC\0\0\0\4")  # that version spells out only the end of each path
    return f"{os.path.basename(path)[-4:] if is_packed else os.path.relpath(path, place.top)}\0" in index


def _checkout(top: str, start: str) -> Place:
    repository = repository_at(top)
    place = Place(_remote(repository) or _printable(repository.removesuffix("/.git")))
    place.top, place.folder, place.package = top, _printable(top), _printable(start[len(top) + 1 :])
    # Git writes this file when it makes a repository, and never again.
    if os.path.isfile(description := os.path.join(repository, "description")):
        status = os.stat(description)
        place.mark = f"{status.st_mtime_ns} {status.st_ino}"
    if "/.git/modules/" in repository and (parent := project_of(os.path.dirname(top))):
        place.parents = (parent, *parents_of(parent))
    return place


def _git_folder(top: str) -> str:
    """Return a checkout's own git folder. In a worktree or submodule, `.git` is a file that names it."""
    marker = os.path.join(top, ".git")
    return (
        os.path.join(top, text_if_readable(marker).removeprefix("gitdir:").strip())
        if os.path.isfile(marker)
        else marker
    )


def _git_file(top: str, name: str) -> str:
    return text_if_readable(os.path.join(_git_folder(top), name))


def _remote(repository: str) -> str:
    urls, section = {}, ""
    for line in map(str.strip, text_if_readable(os.path.join(repository, "config")).splitlines()):
        name, _, value = line.partition("=")
        if line.startswith("["):
            section = line
        elif section.startswith("[remote ") and name.strip() == "url":
            urls[section] = value.strip().strip('"')
    url = urls.get('[remote "origin"]') or next(iter(urls.values()), "")
    if url.startswith(("/", ".", "file://")):  # a clone of a local checkout shares that checkout's name
        path = os.path.join(os.path.dirname(repository), url.removeprefix("file://"))
        return os.path.realpath(path).removesuffix("/.git")
    return _without_access(url)


def _without_access(url: str) -> str:
    """Return a remote as `host/a/b`, whether it is `git@host:a/b.git` or `https://user:token@host:443/a/b`."""
    _, scheme, address = url.rpartition("://")
    host, _, path = address.rpartition("@")[2].partition("/" if scheme else ":")
    return f"{host.partition(':')[0].lower()}/{path.strip('/').removesuffix('.git')}".strip("/")


def _printable(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")


def _inode(folder: str) -> str:
    return f"inode {(status := os.stat(folder)).st_dev} {status.st_ino}" if os.path.isdir(folder) else ""
