package dev.berth.core.action;

import dev.berth.core.model.ScaleDownMarks;
import java.util.List;

/**
 * A write that adds or removes some of a node's {@link ScaleDownMarks}, with the marker that lists
 * them. The planner repeats one whose effect it does not see.
 */
public record NodeMarking(String node, List<String> keys, boolean add) {}
