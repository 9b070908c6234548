package dev.berth.web.wire;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A queue's figures. */
public record QueueItem(
    String name,
    @Meaning("Absent under the root") @Nullable String parent,
    @Meaning("Only a leaf holds pods. A parent's figures are those of all the queues under it")
        boolean leaf,
    @Meaning("Decides between siblings on the same side of their guarantees") int priority,
    @Meaning("Every resource that the guarantee covers, those at zero too")
        Map<String, String> guarantee,
    @Meaning("A resource that is absent has no limit") Map<String, String> maximum,
    @Meaning("What its pods take up, with those that are about to start") Map<String, String> usage,
    @Meaning("The usage above the guarantee") Map<String, String> borrowing,
    @Meaning("What its waiting pods request") Map<String, String> waiting,
    int runningPods,
    int waitingPods,
    @Meaning("Waiting pods that the guarantee covers") int entitledWaitingPods,
    List<String> warnings) {}
