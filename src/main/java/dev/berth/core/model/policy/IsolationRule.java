package dev.berth.core.model.policy;

import java.util.List;

/**
 * Who may keep nodes to one workload. An isolated pod takes a whole node and is charged only what
 * it requests, so nobody may until the policy says so.
 */
public record IsolationRule(List<String> queues) {
  public static final IsolationRule DEFAULT = new IsolationRule(List.of());
}
