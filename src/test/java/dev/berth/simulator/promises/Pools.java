package dev.berth.simulator.promises;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodInfo;
import dev.berth.core.queue.spec.Position;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.simulator.cluster.Facts;
import dev.berth.simulator.cluster.Pods;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which partition a node or a pod is in. The checks take a queue in a declared partition for a
 * queue of its own, named {@code queue@partition}.
 */
final class Pools {
  private static final String AT = "@";

  private final Facts facts;

  Pools(Facts facts) {
    this.facts = facts;
  }

  static String qualified(String queue, String partition) {
    return partition.equals(PartitionSpec.DEFAULT) ? queue : queue + AT + partition;
  }

  static String nameOf(String queue) {
    return queue.contains(AT) ? queue.substring(0, queue.indexOf(AT)) : queue;
  }

  static String partitionOf(String queue) {
    return queue.contains(AT) ? queue.substring(queue.indexOf(AT) + 1) : PartitionSpec.DEFAULT;
  }

  static boolean areApart(String queue, String other) {
    return !partitionOf(queue).equals(partitionOf(other));
  }

  /** Takes a qualified name, and gives the queue's spec there with qualified names. */
  static @Nullable QueueSpec specOf(Facts facts, String queue) {
    QueueSpec declared = facts.queue(nameOf(queue));
    if (declared == null || !queue.contains(AT)) {
      return declared;
    }
    QueueSpec there = declared.in(partitionOf(queue));
    String parent = there.parent();
    return new QueueSpec(
            queue,
            there.createdAt(),
            List.of(),
            List.of(),
            there.guarantee(),
            there.max(),
            there.maxPriority(),
            there.times())
        .with(
            new Position(
                parent == null || parent.equals(QueueSpec.DEFAULT)
                    ? parent
                    : qualified(parent, partitionOf(queue)),
                there.position().priority()))
        .with(there.state())
        .with(there.options());
  }

  static List<QueueSpec> specsIn(Facts facts, String partition) {
    return facts.queues().stream()
        .map(spec -> Objects.requireNonNull(specOf(facts, qualified(spec.name(), partition))))
        .toList();
  }

  /** In the order of the rank. */
  List<String> all() {
    return Stream.concat(
            facts.partitions().keySet().stream().sorted(), Stream.of(PartitionSpec.DEFAULT))
        .toList();
  }

  String ofNode(@Nullable NodeInfo node) {
    return node == null || facts.partitions().isEmpty()
        ? PartitionSpec.DEFAULT
        : facts.partitions().values().stream()
            .filter(partition -> partition.selector().matches(node.labels()))
            .min(Comparator.comparing(PartitionSpec::createdAt).thenComparing(PartitionSpec::name))
            .map(PartitionSpec::name)
            .orElse(PartitionSpec.DEFAULT);
  }

  /** The partition that the pod is charged in. */
  String ofPod(PodInfo pod) {
    if (facts.partitions().isEmpty()) {
      return PartitionSpec.DEFAULT;
    }
    NodeInfo node = pod.status().node() == null ? null : facts.node(Pods.nodeOf(pod));
    if (node == null) {
      String chosen = facts.rankedElsewhere().get(pod.ref().uid());
      if (chosen != null && (choicesOf(pod).contains(chosen) || followsItsGangTo(chosen, pod))) {
        return chosen;
      }
      return obstacleTo(pod) == null ? askedBy(pod) : PartitionSpec.DEFAULT;
    }
    return isLent(node)
            && ((askedBy(pod).equals(PartitionSpec.DEFAULT)
                    && !choicesOf(pod).contains(ofNode(node)))
                || !isOpen(ofNode(node), optionsOf(pod).path))
        ? PartitionSpec.DEFAULT
        : ofNode(node);
  }

  private boolean followsItsGangTo(String partition, PodInfo pod) {
    PodInfo leader = Census.leadersAmong(facts.pods()).get(Census.workloadOf(pod));
    return leader != null && !leader.ref().equals(pod.ref()) && ofPod(leader).equals(partition);
  }

  /** The partition that it asks for, and then the fallbacks that are open to it. */
  List<String> choicesOf(PodInfo pod) {
    if (facts.partitions().isEmpty() || pod.labels().containsKey(Keys.RESERVATION)) {
      return List.of(askedBy(pod));
    }
    List<String> selected = selectedBy(pod);
    return selected.isEmpty() ? namedFor(pod) : selected;
  }

  /** What its label, its annotation and its queue say. */
  private List<String> namedFor(PodInfo pod) {
    List<QueueSpec> path = optionsOf(pod).path;
    List<String> fallbacks = List.of();
    for (int i = path.size() - 1; i >= 0; i--) {
      List<QueueSpec> above = path.subList(i, path.size());
      List<String> own = path.get(i).partitions().fallbacks();
      fallbacks =
          own != null ? own : fallbacks.stream().filter(name -> isOpen(name, above)).toList();
    }
    String named = pod.annotations().get(Keys.FALLBACK_PARTITIONS);
    return Stream.concat(
            Stream.of(firstNamedFor(pod)),
            (named == null
                    ? fallbacks.stream()
                    : Stream.of(named.split(",", -1)).map(String::strip))
                .filter(name -> all().contains(name) && isOpen(name, path)))
        .distinct()
        .toList();
  }

  /**
   * The partitions that it may use and that have nodes for its selectors, if it names none. Of
   * several, only if it would otherwise try none of them.
   */
  private List<String> selectedBy(PodInfo pod) {
    if (facts.partitions().isEmpty()
        || pod.spec().constraints().nodeSelectors().isEmpty()
        || pod.labels().containsKey(Keys.PARTITION)
        || pod.labels().containsKey(Keys.RESERVATION)) {
      return List.of();
    }
    List<String> reached =
        facts.nodes().stream()
            .filter(pod.spec().constraints()::selects)
            .map(this::ofNode)
            .distinct()
            .filter(partition -> isOpen(partition, optionsOf(pod).path))
            .toList();
    if (reached.size() < 2) {
      return reached;
    }
    if (!Collections.disjoint(reached, namedFor(pod))) {
      return List.of();
    }
    Stream<String> listed =
        optionsOf(pod).path.stream()
            .map(spec -> spec.partitions().listed())
            .filter(Objects::nonNull)
            .limit(1)
            .flatMap(List::stream)
            .map(QueuePartitions.Share::name);
    return Stream.concat(listed, Stream.of(PartitionSpec.DEFAULT))
        .filter(reached::contains)
        .toList();
  }

  boolean isOpenTo(PodInfo pod, String partition) {
    return isOpen(partition, optionsOf(pod).path);
  }

  boolean isLent(NodeInfo node) {
    PartitionSpec partition = facts.partitions().get(ofNode(node));
    return partition != null && partition.mode() == PartitionSpec.Mode.LENDABLE;
  }

  boolean mayBeGuest(PodInfo pod) {
    return ofPod(pod).equals(PartitionSpec.DEFAULT)
        && choicesOf(pod).size() == 1
        && !Drivers.isDriver(pod)
        && !pod.labels().containsKey(Keys.RESERVATION)
        && !optionsOf(pod).pins(List.of(pod));
  }

  /** Whether it runs in the asker's partition, and is charged in another. */
  boolean isGuest(Unit unit, Unit asker) {
    return areApart(unit.queue, asker.queue)
        && unit.bound().stream()
            .anyMatch(pod -> ofNode(facts.node(Pods.nodeOf(pod))).equals(partitionOf(asker.queue)));
  }

  @Nullable Reason obstacleTo(PodInfo pod) {
    String asked = askedBy(pod);
    if (!isOpen(asked, optionsOf(pod).path)) {
      return Reason.PARTITION_FORBIDDEN;
    }
    return all().contains(asked) ? null : Reason.UNKNOWN_PARTITION;
  }

  private String askedBy(PodInfo pod) {
    List<String> selected = selectedBy(pod);
    return selected.isEmpty() ? firstNamedFor(pod) : selected.get(0);
  }

  private String firstNamedFor(PodInfo pod) {
    if (pod.labels().containsKey(Keys.RESERVATION)) {
      ReservationSpec booking = facts.reservation(pod.labels().get(Keys.RESERVATION));
      NodeInfo node = pod.status().node() == null ? null : facts.node(Pods.nodeOf(pod));
      return pod.labels()
          .getOrDefault(Keys.PARTITION, booking == null ? ofNode(node) : booking.partition());
    }
    String partition = PartitionSpec.DEFAULT;
    List<QueueSpec> path = optionsOf(pod).path;
    for (int i = path.size() - 1; i >= 0; i--) {
      String own = path.get(i).partitions().defaultPartition();
      boolean inherits = isOpen(partition, path.subList(i, path.size()));
      partition = own != null ? own : inherits ? partition : PartitionSpec.DEFAULT;
    }
    return pod.labels().getOrDefault(Keys.PARTITION, partition);
  }

  boolean isOpenTo(String queue, String partition) {
    return all().contains(partition) && isOpen(partition, new Options(facts, queue).path);
  }

  private static boolean isOpen(String partition, List<QueueSpec> path) {
    return partition.equals(PartitionSpec.DEFAULT)
        || path.stream()
            .map(QueueSpec::partitions)
            .filter(own -> own.listed() != null)
            .limit(1)
            .anyMatch(own -> own.shareOf(partition) != null);
  }

  private Options optionsOf(PodInfo pod) {
    return new Options(facts, new QueueChoice(facts).queueOf(pod));
  }
}
