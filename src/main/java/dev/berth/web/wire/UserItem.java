package dev.berth.web.wire;

import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** One user of a leaf, against its limits. */
public record UserItem(
    @Schema(description = "A namespace, or a service account as namespace/name") String name,
    double weight,
    Map<String, String> usage,
    @Schema(description = "From users.limitFactor; a resource that is absent has no limit")
        Map<String, String> maximum,
    @Schema(description = "The maximum less the usage") Map<String, String> left,
    int runningWorkloads,
    @Schema(description = "Those that run or wait their turn; absent unless users.workloads is set")
        @Nullable Integer workloads,
    @Schema(description = "Whether it has reached its maximum or a limit on its workloads")
        boolean atLimit) {}
