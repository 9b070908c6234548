package dev.berth.web.wire;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A node and who uses it. */
public record NodeItem(
    String name,
    @Meaning("Absent if the node lacks the label") @Nullable String zone,
    @Meaning("Absent if the node lacks the label") @Nullable String rack,
    String host,
    @Meaning("Absent in the default partition") @Nullable String partition,
    @Meaning("Its domain at each further level, widest first. Absent if it has no such label")
        @Nullable Map<String, String> levels,
    @Meaning("Ready and not cordoned") boolean schedulable,
    @Meaning("Until when it is tried last for dropping out. Absent unless it is flaky")
        @Nullable String flakyUntil,
    Map<String, String> allocatable,
    @Meaning("By all bound pods, unmanaged and terminating ones too") Map<String, String> used,
    @Meaning("Set aside for pods that are not bound yet") Map<String, String> held,
    @Meaning("By queue, what its bound pods use here") Map<String, Map<String, String>> queues) {}
