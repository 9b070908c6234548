package dev.berth.core.remedy;

import dev.berth.core.decision.Reason;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.keys.PodKeys;
import dev.berth.core.model.keys.Spelling;
import dev.berth.core.model.policy.Submitters;
import dev.berth.core.queue.AccessSurvey;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueAccess;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.QueueState;
import dev.berth.core.state.graph.Partition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What would get a pod into a queue, and into a partition, that takes it. */
record QueueAccessChanges(Wait of) {
  Stream<Ladder> forUnknownQueue() {
    String asked = asked(Keys.QUEUE);
    Change create =
        submit(
            asked,
            "create the Queue %s, with namespace %s among its submitters"
                .formatted(asked, namespace()));
    return Stream.of(
        nearMiss(Keys.QUEUE, leaves().map(Queue::name)), toHomeQueue(), Ladder.of(create));
  }

  Stream<Ladder> forForbiddenQueue() {
    String asked = asked(Keys.QUEUE);
    Queue queue = of.ask().queues().named(asked);
    if (queue == null || !(of.edits().isDeclared(asked) || asked.equals(QueueSpec.DEFAULT))) {
      return Stream.of(toHomeQueue());
    }
    String text = "add namespace %s to the submitters of queue %s".formatted(namespace(), asked);
    Change invite =
        queue.spec().submitters().namespaces().isEmpty()
            ? submit(asked, text)
            : Patches.inList(
                text,
                asked,
                "/spec/submitters/namespaces/-",
                Kubectl.string(namespace()),
                inviting(namespace()));
    return Stream.of(toHomeQueue(), Ladder.of(invite));
  }

  /** The leaves that are open to the namespace come first. */
  Stream<Ladder> forParentQueue() {
    Set<String> open =
        AccessSurvey.of(of.ask().queues(), namespace()).stream()
            .map(QueueAccess::queue)
            .collect(Collectors.toSet());
    Stream<Ladder> leaves =
        leaves()
            .filter(leaf -> open.contains(leaf.name()) || of.edits().isDeclared(leaf.name()))
            .filter(
                leaf ->
                    Wait.pathOf(leaf).stream()
                        .anyMatch(
                            level ->
                                !level.takesPods() && of.refusal().equals(level.refusalAsParent())))
            .sorted(Comparator.comparing(leaf -> !open.contains(leaf.name())))
            .limit(2)
            .map(leaf -> Ladder.of(new PodChanges(of).set(Keys.QUEUE, leaf.name(), "")));
    return Stream.concat(leaves, Stream.of(toHomeQueue()));
  }

  /** What the Queue is meant to say cannot be known, so it is tried with no limits of its own. */
  Stream<Ladder> forInvalidQueue() {
    Stream<Ladder> corrections =
        of.edits().invalidQueues().all().stream()
            .filter(queue -> queue.refusal().equals(of.refusal()))
            .map(
                queue ->
                    Ladder.of(
                        new Change(
                            "correct the Queue " + queue.name(),
                            Kubectl.of("edit", Kubectl.QUEUE, queue.name()),
                            edits ->
                                edits.editQueue(
                                    queue.name(),
                                    spec ->
                                        spec.withNamespaces(queue.namespaces())
                                            .with(queue.submitters(), spec.namespaceQueues())))));
    return Stream.concat(corrections, Stream.of(toHomeQueue()));
  }

  Stream<Ladder> forStoppedQueue() {
    Patches patches = new Patches(of);
    List<Change> changes = new ArrayList<>();
    for (Queue level : Wait.pathOf(of.queue())) {
      String name = level.name();
      if (level.spec().state() == QueueState.STOPPED) {
        changes.add(
            patches.ofQueue(
                "set the state of queue %s to Running".formatted(name),
                name,
                "state",
                Kubectl.string("Running"),
                spec -> spec.with(QueueState.RUNNING)));
      }
      if (level.isAdrift()) {
        String parent = Objects.requireNonNull(level.spec().parent());
        changes.add(
            new Change(
                "restore the Queue %s, which is the parent of queue %s".formatted(parent, name),
                null,
                edits -> edits.editQueue(parent, spec -> spec)));
      }
    }
    return Stream.of(Ladder.of(Stream.of(changes)), toHomeQueue());
  }

  Stream<Ladder> forPartition() {
    Stream<String> known = of.state().topology().partitions().all().stream().map(Partition::name);
    return Stream.of(
        nearMiss(Keys.PARTITION, known),
        of.refusal().reason() == Reason.PARTITION_FORBIDDEN ? allowPartition() : Ladder.NONE,
        new PodChanges(of).remove(Keys.PARTITION, ""),
        asked(Keys.PARTITION).isEmpty()
            ? Ladder.of(new PodChanges(of).set(Keys.PARTITION, PartitionSpec.DEFAULT, ""))
            : Ladder.NONE);
  }

  private Ladder allowPartition() {
    String partition = asked(Keys.PARTITION);
    if (partition.isEmpty() || of.ask().queues().in(partition) == null) {
      return Ladder.NONE;
    }
    Optional<Queue> listing = of.declaring(of.queue(), spec -> spec.partitions().listed() != null);
    String queue =
        listing.or(() -> of.declaring(of.queue(), spec -> true)).orElse(of.queue()).name();
    String text = "add %s to the partitions of queue %s".formatted(partition, queue);
    String share = Kubectl.object(Map.of("name", partition));
    UnaryOperator<QueueSpec> edit =
        spec ->
            spec.with(
                spec.partitions().with(new QueuePartitions.Share(partition, Map.of(), Map.of())));
    return Ladder.of(
        listing.filter(it -> !List.of().equals(it.spec().partitions().listed())).isPresent()
            ? Patches.inList(text, queue, "/spec/partitions/-", share, edit)
            : new Patches(of).ofQueue(text, queue, "partitions", "[" + share + "]", edit));
  }

  private Ladder nearMiss(String key, Stream<String> names) {
    String asked = asked(key);
    return Spelling.nearest(
            asked,
            names.filter(name -> !name.equals(asked) && Spelling.isNearMiss(asked, name)).toList())
        .map(name -> Ladder.of(new PodChanges(of).set(key, name, "")))
        .orElse(Ladder.NONE);
  }

  private Ladder toHomeQueue() {
    return new PodChanges(of).remove(Keys.QUEUE, ", to use its namespace's queue");
  }

  private Change submit(String queue, String text) {
    return new Patches(of)
        .ofQueue(
            text,
            queue,
            "submitters.namespaces",
            "[" + Kubectl.string(namespace()) + "]",
            inviting(namespace()));
  }

  private static UnaryOperator<QueueSpec> inviting(String namespace) {
    return spec -> {
      Submitters who = spec.submitters();
      Set<String> namespaces = new LinkedHashSet<>(who.namespaces());
      namespaces.add(namespace);
      return spec.with(
          new Submitters(namespaces, who.namespaceSelector(), who.serviceAccounts()),
          spec.namespaceQueues());
    };
  }

  private Stream<Queue> leaves() {
    return of.ask().queues().queues().stream().filter(Queue::takesPods);
  }

  private String asked(String key) {
    return PodKeys.nameIn(of.pod().info(), key);
  }

  private String namespace() {
    return of.pod().ref().namespace();
  }
}
