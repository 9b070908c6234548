package dev.berth.core.state.graph;

import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodInfo;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The partitions that exist. */
public final class Partitions {
  /** What the state and the searches ask about partitions. */
  public interface Rule {
    /** For a cluster that is all one partition. */
    Rule NONE =
        new Rule() {
          @Override
          public Partition partitionOf(NodeInfo node, Partitions partitions) {
            return partitions.rest();
          }

          @Override
          public Assignment charge(Assignment assignment, PodInfo pod, @Nullable Partition ofNode) {
            return assignment;
          }

          @Override
          public List<Account> accountsOf(Pod leader, List<Pod> members) {
            return List.of(leader.assignment().account());
          }

          @Override
          public @Nullable Account counterpartOf(Account account, Partition partition) {
            return null;
          }

          @Override
          public boolean admits(Pod pod, Node node, boolean asGuest) {
            return true;
          }

          @Override
          public boolean isGuestOf(Unit unit, Unit host) {
            return false;
          }
        };

    Partition partitionOf(NodeInfo node, Partitions partitions);

    /**
     * The same queue's account in the pod's partition. {@code ofNode} is null unless the pod is on
     * a known node.
     */
    Assignment charge(Assignment assignment, PodInfo pod, @Nullable Partition ofNode);

    /** Where a unit of these pods is charged, and then where it may fall back to. */
    List<Account> accountsOf(Pod leader, List<Pod> members);

    /** The same queue's account there. Null if the queue or the partition has just gone. */
    @Nullable Account counterpartOf(Account account, Partition partition);

    /** Whether the pod may use the node. */
    boolean admits(Pod pod, Node node, boolean asGuest);

    /** Whether the host's partition has lent the unit room, which the host may then take back. */
    boolean isGuestOf(Unit unit, Unit host);
  }

  private static final Comparator<PartitionSpec> OLDEST_FIRST =
      Comparator.comparing(PartitionSpec::createdAt).thenComparing(PartitionSpec::name);

  private final Partition rest = new Partition(PartitionSpec.DEFAULT);
  private final SortedMap<PartitionSpec, Partition> declared = new TreeMap<>(OLDEST_FIRST);

  /** The default partition, then the others from the oldest. */
  public List<Partition> all() {
    return Stream.concat(Stream.of(rest), declared.values().stream()).toList();
  }

  /** Of the nodes that no Partition selects. */
  public Partition rest() {
    return rest;
  }

  public @Nullable Partition named(String name) {
    return all().stream().filter(it -> it.name().equals(name)).findFirst().orElse(null);
  }

  /** From the oldest. */
  public Collection<Partition> declared() {
    return declared.values();
  }

  /** Returns whether anything changed. */
  boolean put(PartitionSpec spec) {
    Partition partition =
        Objects.requireNonNullElse(named(spec.name()), new Partition(spec.name()));
    if (spec.equals(partition.spec)) {
      return false;
    }
    declared.values().remove(partition);
    partition.spec = spec;
    declared.put(spec, partition);
    return true;
  }

  /** Returns whether there was one. */
  boolean remove(String name) {
    return declared.keySet().removeIf(spec -> spec.name().equals(name));
  }
}
