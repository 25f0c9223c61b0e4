"""Which of two machines' projects are one."""

from memory_tiered.editing import arranging
from memory_tiered.editing.author import Author
from memory_tiered.records import projects
from memory_tiered.review import answers, questions


def work_in(machine, folder):
    machine.talk(f"{machine.name}-{folder.name}", f"Look at the queue on the {machine.name}.", project=folder)
    machine.night("harvest")


def test_clones_of_one_remote_are_one_project_with_each_machines_own_folder(fleet):
    server, laptop = fleet.of("server", "laptop")
    folders = [
        each.repository(path, "git@example.com:acme/shop.git") for each, path in ((server, "shop"), (laptop, "web"))
    ]
    work_in(server, folders[0])
    work_in(laptop, folders[1])
    fleet.settle()
    assert [each.project for each in laptop.entries()] == ["shop", "shop"]
    assert [projects.roots(each.store, "shop") for each in (server, laptop)] == [[each.as_posix()] for each in folders]


def test_clones_without_a_remote_are_known_by_their_first_commit(fleet):
    server, laptop = fleet.of("server", "laptop")
    origin = server.repository("shop")
    server.git(origin, "commit", "--allow-empty", "-m", "Start")
    laptop.git(laptop.home, "clone", origin, "shop")
    work_in(server, origin)
    fleet.settle()
    work_in(laptop, laptop.home / "shop")
    fleet.settle()
    assert projects.names(server.store) == projects.names(laptop.store) == ["shop"]


def test_a_name_alone_only_raises_a_question(fleet):
    server, laptop = fleet.of("server", "laptop")
    for machine in (server, laptop):
        work_in(machine, machine.repository("api"))
    fleet.settle()
    assert projects.names(server.store) == ["api", "laptop/api"]
    (question,) = questions.waiting(server.store)
    answers.apply(server.store, Author(), question.id, "yes")
    fleet.settle()
    assert projects.names(laptop.store) == ["api"]
    assert laptop.store.here(str(laptop.home / "api")) == "api"


def test_two_repositories_of_one_name_stay_apart_unasked(fleet):
    server, laptop = fleet.of("server", "laptop")
    work_in(server, server.repository("api", "git@example.com:acme/api.git"))
    fleet.settle()
    work_in(laptop, laptop.repository("api", "git@example.com:zenith/api.git"))
    fleet.settle()
    assert (projects.names(server.store), questions.waiting(server.store)) == (["api", "zenith/api"], [])


def test_a_rename_meets_what_was_written_under_the_old_name(fleet):
    server, laptop = fleet.of("server", "laptop")
    server.add("The port is 80.", project="shop")
    fleet.settle()
    arranging.rename(laptop.store, "shop", "store")
    server.add("Deploys need a ticket.", project="shop")
    fleet.settle()
    assert [each.project for each in server.lessons()] == ["store", "store"]
    assert projects.names(server.store) == ["store"]
