"""What a policy of your own derives from, and the records that it is shown. Times are seconds."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar, Literal, NamedTuple

from gridwright._core import CopyRequest, Nodes, Plan, Site


class Job(NamedTuple):
    """All that a scheduler or a priority function knows of a job. It never sees the true run time."""

    row: int
    """Tells it from every other job of the run."""
    id: str
    cores: int
    estimate: float
    """Above 0: its limit, or what `workload.estimates` asks for."""
    queued: float
    start: float
    """NaN while it waits."""
    expected_end: float
    """NaN while it waits. Put off whenever the job outlasts it."""
    user: str | None
    group: str | None
    account: str | None
    queue: str | None
    qos: str | None


class Scheduler(ABC):
    """A choice of `scheduler.policy`. Each site of each run has an instance of its own."""

    @abstractmethod
    def schedule(self, site: Site) -> None:
        """Starts jobs. Called, while any job waits, after each arrival and completion or change of the machine."""

    def finished(self, job: Job, now: float) -> None:
        """A job has stopped running."""
        return


class Need(NamedTuple):
    """What is left to do of a job that a broker has to place."""

    position: int
    row: int
    id: str
    user: str | None
    cores: int
    work: float
    """Operations per core; 0 for a job that has a run time."""
    runtime: float
    """0 for a job that has work."""
    bytes: float
    """Of input and output."""


class Offer(NamedTuple):
    """A site as one broker sees it."""

    position: int
    name: str
    cores: int
    """That the broker may fill; 0 if the site is thought to be down."""
    speed: float
    price: float
    load: float
    """As predicted, with the cores of the jobs that this broker has given it since."""
    pace: float
    """The share of its rated speed that it has just now."""
    bandwidth: float
    """As predicted, in bytes a second."""


class Strategy(ABC):
    """A choice of `broker.strategy`. Each user's broker has an instance of its own."""

    plans_ahead: ClassVar[bool] = False
    """Whether jobs wait at the broker for a free core, and are planned again as results come in."""

    @abstractmethod
    def place(self, plan: Plan) -> None:
        """Assigns jobs to sites. A job that it leaves out is offered again later."""


class Predictor(ABC):
    """A choice of `information.predictor`. Each series, such as a site's load, has an instance of its own."""

    memory: int = 1000
    """After this many equal observations more of them make no difference, so they are left out."""

    @abstractmethod
    def observe(self, value: float) -> None:
        """Takes the next measurement."""

    @abstractmethod
    def predict(self) -> float:
        """The one after that: finite, and at least 0."""


class File(NamedTuple):
    """A file of a data grid, as one store sees it."""

    position: int
    name: str
    bytes: float
    reads: int
    """At this store, within `data.window`."""


class ReplicaOptimiser(ABC):
    """A choice of `data.optimiser`. One instance serves all the stores of a run."""

    @abstractmethod
    def decide(self, request: CopyRequest) -> Iterable[File] | None:
        """The copies to delete, which must free the missing bytes; None to keep no copy."""


class Traffic(NamedTuple):
    """What a cache in a tree has seen of one file in the last window."""

    bytes: float
    reads: float
    """That a copy here served, or would have."""
    writes: float
    """Anywhere. Each must be sent on to every copy."""
    distance: float
    """The time to bring the file from the nearest copy above, over idle links."""


class ReplicationCost(ABC):
    """A choice of `data.cost`. A cache makes a copy whose gain exceeds its cost, and deletes one of negative gain."""

    @abstractmethod
    def gain(self, traffic: Traffic) -> float:
        """What having the copy saves in a window, less what keeping it up costs."""

    @abstractmethod
    def cost(self, traffic: Traffic) -> float:
        """Of making the copy."""


class Balancer:
    """A choice of `balancing.policy`, which overrides any of these. Each group of nodes has an instance of its own."""

    sight: ClassVar[Literal["nothing", "loads", "neighbours", "connections", "queues"]] = "loads"
    """What it goes by. The last two make it central."""

    period: float = 1
    """Between two calls of `rebalance`."""

    def begin(self, nodes: Nodes) -> None:
        """Before the first task."""

    def place(self, nodes: Nodes, task: int, origin: int) -> int:
        """The node for a task that has arrived at `origin`, and does not yet count in its load."""
        return origin

    def finished(self, nodes: Nodes, node: int) -> None:
        """A task has finished at this node, and no longer counts in its load."""

    def rebalance(self, nodes: Nodes) -> None:
        """Called once in every `period`, except while the cluster is empty."""
