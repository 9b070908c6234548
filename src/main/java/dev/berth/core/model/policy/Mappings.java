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
 * @param aliases the Queue that each of another scheduler's names stands for
 */
public record Mappings(
    List<Rule> rules, @Nullable String defaultQueue, boolean override, Map<Alias, String> aliases) {
  public static final Mappings NONE = new Mappings(List.of(), null, false);

  /** Sends the pods of {@code who} to a queue. */
  public record Rule(Submitters who, String queue) {}

  /** A queue's name in another scheduler, in one namespace or else in all. */
  public record Alias(@Nullable String namespace, String name) {}

  public Mappings(List<Rule> rules, @Nullable String defaultQueue, boolean override) {
    this(rules, defaultQueue, override, Map.of());
  }

  /** The Queues' names for what a pod of the namespace asks another scheduler for. */
  public List<String> translate(String namespace, List<String> names) {
    return aliases.isEmpty()
        ? names
        : names.stream()
            .map(
                name ->
                    aliases.getOrDefault(
                        new Alias(namespace, name),
                        aliases.getOrDefault(new Alias(null, name), name)))
            .toList();
  }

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
