package dev.berth.core.model.policy;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The policy's rules for which queue a pod goes to.
 *
 * @param defaultQueue for the pods that nothing else sends anywhere
 * @param override whether a rule wins over the queue that a pod asks for
 */
public record Mappings(List<Rule> rules, @Nullable String defaultQueue, boolean override) {
  public static final Mappings NONE = new Mappings(List.of(), null, false);

  /** Sends the pods of {@code who} to a queue. */
  public record Rule(Submitters who, String queue) {}

  /** Whether some of the namespace's pods may be sent to one of these queues. */
  public boolean maySend(
      String namespace, @Nullable Map<String, String> labels, Set<String> queues) {
    return (defaultQueue != null && queues.contains(defaultQueue))
        || rules.stream()
            .anyMatch(
                rule ->
                    queues.contains(rule.queue()) && rule.who().includeSomeOf(namespace, labels));
  }
}
