"""OpenMP's waits in traces as Score-P writes them, with exact answers. Times are milliseconds."""

import unittest

import otf2
from otf2.enums import GroupType, Paradigm, RegionRole
from recording import medea

ROLES = {
    "parallel": RegionRole.PARALLEL,
    "implicit barrier": RegionRole.IMPLICIT_BARRIER,
    "create task": RegionRole.TASK_CREATE,
    "task": RegionRole.TASK,
    "taskwait": RegionRole.TASK_WAIT,
    "ordered": RegionRole.ORDERED,
    "ordered sblock": RegionRole.ORDERED_SBLOCK,
}


def visit(name, start, end, *inner):
    return [(start, "enter", name), *sum(inner, []), (end, "leave", name)]


def create(time, task):
    return visit("create task", time, time, [(time, "thread_task_create", task)])


def task(number, start, end, *inner, back=0):
    """Thread 0 has made it. `back` is the task that it interrupts."""
    return [
        (start, "thread_task_switch", number),
        *visit("task", start, end, *inner),
        (end, "thread_task_complete", number),
        (end, "thread_task_switch", back),
    ]


def write(folder, end, *threads):
    """Each thread's events lie in one parallel region."""
    with otf2.writer.open(folder, timer_resolution=1000) as trace:
        known = trace.definitions
        process = known.location_group("rank 0", system_tree_parent=known.system_tree_node("node"))
        locations = [known.location(f"OMP thread {i}", group=process) for i in range(len(threads))]
        members = {"paradigm": Paradigm.OPENMP, "members": locations}
        known.group("threads", group_type=GroupType.COMM_LOCATIONS, **members)
        team = known.comm("team", known.group("team", group_type=GroupType.COMM_GROUP, **members))
        regions = {
            name: known.region(f"!$omp {name} @a.c:1", region_role=role, paradigm=Paradigm.OPENMP)
            for name, role in ROLES.items()
        }
        for index, events in enumerate(threads):
            writer = trace.event_writer_from_location(locations[index])
            if index == 0:
                writer.thread_fork(0, Paradigm.OPENMP, len(threads))
            writer.thread_team_begin(0, team)
            for time, kind, what in visit("parallel", 0, end, *events):
                if kind in ("enter", "leave"):
                    getattr(writer, kind)(time, regions[what])
                else:
                    getattr(writer, kind)(time, team, 0 if what else index, what)
            writer.thread_team_end(end, team)
            if index == 0:
                writer.thread_join(end, Paradigm.OPENMP)


def barrier(start, end, *inner):
    return visit("implicit barrier", start, end, *inner)


class Waits(unittest.TestCase):
    def check(self, end, threads, expected):
        folder = self.id().split(".")[-1]
        write(folder, end, *threads)
        rows = medea(f"waits {folder}")["patterns"]
        found = {row["pattern"]: round(1000 * row["seconds"], 3) for row in rows if row["seconds"]}
        found.pop("omp_barrier_wait_implicit", None)
        self.assertEqual(found, expected)
        account = medea(f"efficiency {folder}")["account"]
        self.assertAlmostEqual(sum(row["waiting"] for row in account), sum(found.values()) / 1000)
        self.assertEqual([row["unknown"] + row["overhead"] for row in account], [0] * len(threads))
        return folder

    def test_a_taskwait_waits_only_while_it_runs_no_task(self):
        first = [create(0, 1), create(0, 2), visit("taskwait", 10, 100, task(2, 10, 40))]
        threads = [*first, barrier(120, 120)], [barrier(0, 120, task(1, 0, 100))]
        run = self.check(120, threads, {"omp_taskwait": 60, "omp_barrier_wait": 20})
        halved = medea(f"whatif {run} --scale '!$omp task @a.c:1=0.5'")["summary"]["seconds"]
        self.assertAlmostEqual(halved, 0.07)

    def test_a_task_that_is_suspended_in_its_taskwait(self):
        child = task(3, 20, 30, back=1)
        parent = task(1, 0, 90, create(0, 2), create(0, 3), visit("taskwait", 20, 80, child))
        threads = [create(0, 1), barrier(0, 90, parent)], [barrier(0, 90, task(2, 0, 80))]
        self.check(90, threads, {"omp_taskwait": 50, "omp_last_tasks": 10})

    def test_later_tasks_do_not_hide_the_wait_for_their_maker(self):
        maker = [create(100, 1), create(100, 2), barrier(100, 300, task(1, 100, 250))]
        threads = maker, [barrier(0, 300, task(2, 100, 300))]
        self.check(300, threads, {"omp_barrier_wait": 100, "omp_last_tasks": 50})

    def test_ordered_sections_have_no_locks(self):
        first = visit("ordered", 40, 50, visit("ordered sblock", 40, 50))
        second = visit("ordered", 5, 70, visit("ordered sblock", 50, 70))
        threads = [first, barrier(70, 70)], [second, barrier(70, 70)]
        self.check(70, threads, {"omp_ordered_wait": 45})


unittest.main()
