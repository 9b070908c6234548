package dev.berth.web.usage;

import dev.berth.core.usage.Span;
import dev.berth.core.usage.UsageKey;
import dev.berth.core.usage.UsageSource;
import dev.berth.web.api.ApiError;
import dev.berth.web.api.Redaction;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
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
  /** Each may cost a question to the API server. */
  static final int MOST_NAMESPACES = 5_000;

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
    Census census = new Census(filter);
    source.read(period, sheet -> sheet.totals().keySet().forEach(census::note));
    Map<String, Set<List<String>>> own = census.sharesByNamespace;
    own.keySet().removeIf(namespace -> !caller.maySee(namespace));
    Set<List<String>> shares =
        own.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
    return new Scope(
        key ->
            filter.accepts(key)
                && (key.namespace().equals(UsageKey.NO_NAMESPACE)
                    ? shares.contains(shareOf(key))
                    : own.containsKey(key.namespace())),
        true,
        census.namesLost);
  }

  /** The namespaces that the filter lets by, with the queues and partitions that each was in. */
  private static final class Census {
    private final Filter filter;
    private final Map<String, Set<List<String>>> sharesByNamespace = new HashMap<>();
    private boolean namesLost;

    Census(Filter filter) {
      this.filter = filter;
    }

    void note(UsageKey key) {
      String name = key.namespace();
      if (name.equals(UsageKey.OTHERS)) {
        namesLost = true;
      } else if (!name.equals(UsageKey.NO_NAMESPACE)
          && (filter.namespace() == null || name.equals(filter.namespace()))
          && filter.accepts(key)) {
        sharesByNamespace.computeIfAbsent(name, unused -> new HashSet<>()).add(shareOf(key));
      }
      if (sharesByNamespace.size() > MOST_NAMESPACES) {
        throw new ApiError(
            400,
            "The period has too many namespaces to check your access to each. Name yours, or"
                + " shorten it");
      }
    }
  }

  private static List<String> shareOf(UsageKey key) {
    return List.of(key.partition(), key.queue());
  }
}
