package dev.berth.web.usage;

import dev.berth.core.usage.Span;
import dev.berth.core.usage.UsageKey;
import dev.berth.core.usage.UsageSource;
import dev.berth.web.api.Redaction;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The hours that go into an answer. Others' hours are left out before anything is added up, so no
 * sum or difference tells of them.
 *
 * @param partial whether only some namespaces count
 * @param namesLost whether hours that are left out may be those of these namespaces
 */
record Scope(Predicate<UsageKey> counts, boolean partial, boolean namesLost) {
  /** What the caller asks for. Null is any. */
  record Filter(
      @Nullable String queue,
      @Nullable String namespace,
      @Nullable String partition,
      @Nullable String resource) {
    /** Whatever its namespace, since a guarantee has none. */
    private boolean accepts(UsageKey key) {
      return (queue == null || key.queues().contains(queue))
          && (partition == null || partition.equals(key.partition()))
          && (resource == null
              || resource.equals(key.resource())
              || key.resource().endsWith("/" + resource));
    }
  }

  /**
   * Some namespaces get their own pods' hours, and the guarantees of the queues that those were in.
   * It takes a reading of its own to find them, since asking who may see a namespace can block.
   */
  static Scope of(Filter filter, Redaction caller, UsageSource source, Span period) {
    if (caller.seesAll() && filter.namespace() == null) {
      return new Scope(filter::accepts, false, false);
    }
    Set<UsageKey> all = new HashSet<>();
    source.read(period, sheet -> all.addAll(sheet.totals().keySet()));
    Set<UsageKey> own =
        all.stream()
            .filter(key -> filter.accepts(key) && hasNamespace(key))
            .filter(key -> filter.namespace() == null || filter.namespace().equals(key.namespace()))
            .filter(key -> caller.maySee(key.namespace()))
            .collect(Collectors.toSet());
    Set<List<String>> shares = own.stream().map(Scope::shareOf).collect(Collectors.toSet());
    return new Scope(
        key ->
            key.namespace().equals(UsageKey.NO_NAMESPACE)
                ? filter.accepts(key) && shares.contains(shareOf(key))
                : own.contains(key),
        true,
        all.stream().anyMatch(key -> key.namespace().equals(UsageKey.OTHERS)));
  }

  private static boolean hasNamespace(UsageKey key) {
    return !key.namespace().equals(UsageKey.NO_NAMESPACE)
        && !key.namespace().equals(UsageKey.OTHERS);
  }

  private static List<String> shareOf(UsageKey key) {
    return List.of(key.partition(), key.queue());
  }
}
