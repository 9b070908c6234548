package dev.berth.web.wire;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One user of a leaf, against its limits. */
public record UserItem(
    @Meaning("A namespace, or a service account as namespace/name") String name,
    double weight,
    Map<String, String> usage,
    @Meaning("From users.limitFactor; a resource that is absent has no limit")
        Map<String, String> maximum,
    @Meaning("The maximum less the usage") Map<String, String> left,
    int runningWorkloads,
    @Meaning("Those that run or wait their turn; absent unless users.workloads is set")
        @Nullable Integer workloads,
    @Meaning("Whether it has reached its maximum or a limit on its workloads") boolean atLimit) {}
