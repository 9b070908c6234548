package dev.berth.core.queue.spec;

import dev.berth.core.model.PartitionSpec;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a Queue says of partitions. Access, the default and the fallbacks come from the nearest
 * ancestor that sets them; a share is the queue's alone.
 *
 * @param listed the partitions that it may use beside the default one; null to inherit them
 * @param defaultPartition for pods that name none; null to inherit it
 * @param fallbacks to try, in order, after a pod's own; null to inherit them
 */
public record QueuePartitions(
    @Nullable List<Share> listed,
    @Nullable String defaultPartition,
    @Nullable List<String> fallbacks) {

  public static final QueuePartitions NONE = new QueuePartitions(null, null);

  /** A queue's guarantee and maximum in one partition. Both may be empty. */
  public record Share(String name, Map<String, Amount> guarantee, Map<String, Amount> max) {
    public Share {
      if (name.equals(PartitionSpec.DEFAULT)) {
        throw new IllegalArgumentException(
            "partitions lists default, which is open to every queue: use the queue's own guarantee"
                + " and max for it");
      }
      guarantee = Collections.unmodifiableSortedMap(new TreeMap<>(guarantee));
      max = Collections.unmodifiableSortedMap(new TreeMap<>(max));
      try {
        QueueSpec.checkAmounts(guarantee, max);
      } catch (IllegalArgumentException fault) {
        throw new IllegalArgumentException(in(name, fault.getMessage()), fault);
      }
    }
  }

  public QueuePartitions {
    if (fallbacks != null) {
      fallbacks = List.copyOf(fallbacks);
      checkFallbacks(fallbacks);
    }
    if (listed != null) {
      listed = List.copyOf(listed);
      Set<String> names = new HashSet<>(Set.of(PartitionSpec.DEFAULT));
      for (Share share : listed) {
        if (!names.add(share.name())) {
          throw new IllegalArgumentException("partitions lists %s twice".formatted(share.name()));
        }
      }
      if (defaultPartition != null && !names.contains(defaultPartition)) {
        throw new IllegalArgumentException(
            "defaultPartition is %s, which partitions does not list".formatted(defaultPartition));
      }
      for (String name : Objects.<List<String>>requireNonNullElse(fallbacks, List.of())) {
        if (!names.contains(name)) {
          throw new IllegalArgumentException(
              "fallbackPartitions has %s, which partitions does not list".formatted(name));
        }
      }
    }
  }

  /** For a queue that inherits its fallbacks. */
  public QueuePartitions(@Nullable List<Share> listed, @Nullable String defaultPartition) {
    this(listed, defaultPartition, null);
  }

  private static void checkFallbacks(List<String> names) {
    if (names.size() > PartitionSpec.MOST_FALLBACKS) {
      throw new IllegalArgumentException(
          "fallbackPartitions has %d names, and may have %d"
              .formatted(names.size(), PartitionSpec.MOST_FALLBACKS));
    }
    Set<String> seen = new HashSet<>();
    for (String name : names) {
      if (!seen.add(name)) {
        throw new IllegalArgumentException("fallbackPartitions has %s twice".formatted(name));
      }
    }
  }

  /** With the share in place of its namesake, or else at the end. */
  public QueuePartitions with(Share share) {
    Map<String, Share> all = new LinkedHashMap<>();
    Objects.<List<Share>>requireNonNullElse(listed, List.of())
        .forEach(it -> all.put(it.name(), it));
    all.put(share.name(), share);
    return new QueuePartitions(List.copyOf(all.values()), defaultPartition, fallbacks);
  }

  /** Null if it does not list that partition itself. */
  public @Nullable Share shareOf(String partition) {
    return listed == null
        ? null
        : listed.stream().filter(it -> it.name().equals(partition)).findFirst().orElse(null);
  }

  /** A message about figures, with the partition that they are of. */
  static String in(String partition, @Nullable String message) {
    return "in partition %s, %s".formatted(partition, message);
  }
}
