"""Give a pod with the label `size: small` a quarter of a GPU, and leave all others alone."""

from wit_world import exports
from wit_world.exports.about import Description
from wit_world.exports.gpu_request import Container, Request, Shares_Percent, Verdict, Verdict_NotMine, Verdict_Request
from wit_world.imports.types import Context, Node, Pod


class About(exports.About):
    def describe(self) -> Description:
        return Description("python-gpu-request", "0.1.0", [])

    def check_settings(self, settings: list[tuple[str, str]]) -> None:
        pass


class GpuRequest(exports.GpuRequest):
    def read(self, context: Context, namespace: Node, pod: Pod, containers: list[Container], unit: int) -> Verdict:
        if ("size", "small") not in pod.labels:
            return Verdict_NotMine()
        return Verdict_Request(Request(1, Shares_Percent([25] + [0] * (len(containers) - 1)), [], []))
