"""Replay, bill and study the jobs of clusters and grids.

    >>> gridwright.simulate("kth.swf.gz", policy="easy").summary["mean_wait"]

Each function mirrors the command of its name: a keyword is an option, and `summary` is what `--format json` prints.
"""

from gridwright import _core
from gridwright._core import CopyRequest, Nodes, Plan, Site
from gridwright.actors import Actor, Message, ProgramRun, VirtualGrid
from gridwright.commands import place, read, simulate, sweep, tune, usage
from gridwright.errors import Deadlock, InputError, Notice, SendFailed, StudyError
from gridwright.jobs import Jobs
from gridwright.policies import (
    Balancer,
    File,
    Job,
    Need,
    Offer,
    Predictor,
    ReplicaOptimiser,
    ReplicationCost,
    Scheduler,
    Strategy,
    Traffic,
)
from gridwright.registry import register, unregister
from gridwright.results import Placement, Report, Result, Simulation, Sweep, Tuning, Usage, report

__version__ = _core.version

__all__ = [
    "Actor",
    "Balancer",
    "CopyRequest",
    "Deadlock",
    "File",
    "InputError",
    "Job",
    "Jobs",
    "Message",
    "Need",
    "Nodes",
    "Notice",
    "Offer",
    "Placement",
    "Plan",
    "Predictor",
    "ProgramRun",
    "ReplicaOptimiser",
    "ReplicationCost",
    "Report",
    "Result",
    "Scheduler",
    "SendFailed",
    "Simulation",
    "Site",
    "Strategy",
    "StudyError",
    "Sweep",
    "Traffic",
    "Tuning",
    "Usage",
    "VirtualGrid",
    "place",
    "read",
    "register",
    "report",
    "simulate",
    "sweep",
    "tune",
    "unregister",
    "usage",
]
