"""A project keeps its memories through every name that it has, and gets no stranger's."""

import os
import shutil
import subprocess

import pytest

from agy_memory import AgyMemoryError, Memory

TOLD, ASKED = (
    "Remember that this project uses pnpm as its package manager",
    "Which package manager does this project use?",
)


def git(folder, *words):
    settings = ["-c", "user.name=t", "-c", "user.email=t@example.org", "-c", "protocol.file.allow=always"]
    subprocess.run(["git", *settings, *words], cwd=folder, check=True, capture_output=True)


def repository(folder, remote=""):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def tell(folder, words=TOLD):
    with Memory(project=str(folder)) as memory:
        memory.sync_turn(words, "OK", session=f"{folder.name}: {words}")


def knows(folder):
    with Memory(project=str(folder)) as memory:
        return "pnpm" in memory.prefetch(ASKED).text


def test_it_keeps_them_through_a_move_a_first_remote_and_another(home, memory):
    tell(shop := repository(home / "shop"))
    before = list(memory.export_records())
    shop = shop.rename(home / "webshop")
    assert knows(shop)
    for words in (
        ["add", "origin", "git@example.org:me/shop.git"],
        ["set-url", "origin", "https://example.org/us/shop"],
    ):
        git(shop, "remote", *words)
        assert knows(shop)
        tell(shop, f"Hello {words[0]}")
    [project] = memory.projects()
    assert (project["project"], project["items"]) == ("example.org/us/shop", 7)
    assert set(project["former_names"]) == {str(home / "shop"), "example.org/me/shop"}
    assert knows(repository(home / "clone", "git@example.org:us/shop.git"))
    assert memory.import_records(before) == {"unchanged": 3}


@pytest.mark.parametrize("remote", ["", "git@example.org:me/shop.git"])
@pytest.mark.parametrize("told_in", ["shop", "shop/api"])
def test_a_folder_that_becomes_a_repository_keeps_them(home, memory, remote, told_in):
    (home / told_in).mkdir(parents=True)
    tell(home / told_in)
    tell(shop := repository(home / "shop", remote), "Hello")
    assert knows(shop) and knows(home / told_in) and len(memory.projects()) == 1


def test_a_clone_does_not_take_those_of_the_folder_that_it_replaced(home):
    (shop := home / "shop").mkdir()
    tell(shop)
    shop.rmdir()
    git(home, "clone", str(repository(home / "other")), "shop")
    tell(shop, "Hello")
    assert not knows(shop)


def test_what_was_forgotten_under_an_earlier_name_stays_so(home, memory):
    shop = repository(home / "shop")
    memory.add("tool", TOLD, project=str(shop))
    before = list(memory.export_records())
    memory.forget("tool", project=str(shop))
    git(shop, "remote", "add", "origin", "git@example.org:me/shop.git")
    tell(shop, "Hello")
    assert memory.import_records(before) == {"forgotten": 1}


def test_memories_from_before_checkouts_were_marked_follow_a_first_remote(home, memory):
    shop = repository(home / "shop")
    said = {"kind": "message", "speaker": "user", "text": "Hello", "project": str(shop)}
    memory.import_records([said, {"kind": "fact", "text": TOLD, "project": str(shop)}])
    git(shop, "remote", "add", "origin", "git@example.org:me/shop.git")
    assert knows(shop)


@pytest.mark.parametrize("remote", ["", "git@example.org:me/other.git"])
def test_another_repository_at_the_same_path_gets_none(home, remote):
    tell(shop := repository(home / "shop"))
    moved = shop.rename(home / "moved")
    assert not knows(repository(shop, remote))
    tell(shop, "Hello")
    assert (knows(shop), knows(moved)) == (False, True)
    tell(moved, "Hello again")
    assert (knows(shop), knows(moved)) == (False, True)


def test_a_copy_from_a_backup_keeps_them(home):
    tell(shop := repository(home / "shop"))
    shutil.copytree(shop.rename(home / "backup"), shop)
    assert knows(shop)


def test_a_later_clone_of_a_template_is_not_the_project_that_came_of_it(home):
    template = "git@example.org:us/template.git"
    tell(shop := repository(home / "shop", template))
    git(shop, "remote", "set-url", "origin", "git@example.org:us/shop.git")
    tell(shop, "Hello")
    blog = repository(home / "blog", template)
    os.utime(blog / ".git/description")
    assert not knows(blog)


def test_a_subfolder_and_a_submodule_see_their_parents_memories_and_not_the_reverse(home):
    (chapter := home / "thesis/chapter").mkdir(parents=True)
    tell(home / "thesis")
    (other := home / "notes/inner").mkdir(parents=True)
    tell(other)
    assert (knows(chapter), knows(home / "notes")) == (True, False)
    tell(app := repository(home / "app"))
    git(app, "submodule", "add", repository(home / "library"), "vendor")
    assert (knows(app / "vendor"), knows(home / "library")) == (True, False)


def test_doctor_names_an_orphan_which_can_then_be_merged(home, memory, cli):
    (old := home / "thesis").mkdir()
    tell(old)
    memory.add("editor", "The editor is vim", project=str(old))
    new = old.rename(home / "dissertation")
    assert f"projects --merge {old} --into ." in cli("doctor", cwd=new, code=1).stdout
    assert "its folder is gone" in cli("projects").stdout
    memory.add("editor", "The editor is Helix", project=str(new))
    cli("projects", "--merge", str(old), "--into", ".", cwd=new)
    editor = memory.show("editor", project=str(new), history=True)
    assert knows(new) and (editor["text"], editor["revisions"][0]["text"]) == (
        "The editor is Helix",
        "The editor is vim",
    )
    cli("doctor", cwd=new)


def test_a_project_that_was_renamed_by_hand_is_still_its_folders(home, memory):
    tell(shop := repository(home / "shop"))
    assert [each["project"] for each in memory.projects(merge=str(shop), into="Shop")] == ["Shop"]
    tell(shop, "Hello")
    assert knows(shop) and [each["project"] for each in memory.projects()] == ["Shop"]
    with pytest.raises(AgyMemoryError, match="Did you mean"):
        memory.projects(merge="Shpo", into="Other")


@pytest.mark.parametrize("remote", ["", "git@example.org:me/shop.git"])
def test_git_init_takes_in_folders_that_hold_no_conversation(home, remote):
    (home / "shop/web").mkdir(parents=True)
    for folder in (home / "shop", home / "shop/web"):
        with Memory(project=str(folder)) as memory:
            memory.add(folder.name, f"The {folder.name} is blue", project=str(folder))
    tell(repository(home / "shop", remote), "Hello")
    with Memory(project=str(home / "shop")) as memory:
        assert {record["id"] for record in memory.list()} == {"shop", "web"}
