package dev.berth.core.state.graph;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.Cardinality;
import dev.berth.core.model.keys.ExpectedPods;
import dev.berth.core.model.workload.Segment;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the sums of nodes, domains, queues and workloads true. Every change takes the pod out of
 * them, alters it, and puts it back, so one method alone knows what a pod counts for.
 */
public final class Ledger {
  /** Hears each change of a pod, in trials too, to keep an index of the graph true. */
  public interface Listener {
    void added(Pod pod);

    void removed(Pod pod);

    /** Before each change, whether or not the pod is on a node. */
    void changing();

    /** A pod on a node is counted out with -1 before a change, and in with 1 after it. */
    void count(Pod pod, int sign);

    void condemned(Pod pod);

    void spared(Pod pod);

    /** A node is about to change domains. */
    void regrouping();
  }

  private final Topology topology;

  private final Partitions.Rule partitions;
  private final Listener listener;
  private Consumer<Pod> recharged = pod -> {};
  private long holdsGiven;
  // Tells apart the sets of pods that open trials have moved.
  long trialSignature;
  private int leavingPods;
  private final Set<Pod> declaringDrivers = new LinkedHashSet<>();
  private final Set<Pod> moving = new LinkedHashSet<>();
  private final Map<String, Resources> drivers = new HashMap<>();

  Ledger(Topology topology, Partitions.Rule partitions, Listener listener) {
    this.partitions = partitions;
    this.topology = topology;
    this.listener = listener;
  }

  /** Tells of each pod that may count for something else than before, or for another queue. */
  public void onRecharge(Consumer<Pod> observer) {
    recharged = observer;
  }

  public Hold newHold(Node node) {
    return new Hold(node, ++holdsGiven, Hold.Stage.AWAITING_ROOM);
  }

  public void setHold(Pod pod, @Nullable Hold hold) {
    change(pod, () -> pod.hold = hold);
  }

  /** Chooses the pod for eviction. There is no asker when a gang is rolled back. */
  public void condemn(Pod pod, @Nullable Unit asker) {
    change(
        pod,
        () -> {
          pod.victim = true;
          pod.asker = asker;
        });
    listener.condemned(pod);
  }

  public void spare(Pod pod) {
    change(
        pod,
        () -> {
          pod.victim = false;
          pod.asker = null;
        });
    listener.spared(pod);
  }

  /** Keeps room for the pod's replacement: on the node, and under its queue's maximums. */
  public void keepRoom(Pod moved, Node destination) {
    Pod placeholder = moved.newPlaceholder();
    moved.placeholder = placeholder;
    moving.add(moved);
    listener.added(placeholder);
    change(placeholder, () -> placeholder.boundTo = destination);
  }

  public void releaseRoom(Pod moved) {
    Pod placeholder = moved.placeholder;
    if (placeholder != null) {
      change(placeholder, () -> placeholder.boundTo = null);
      listener.removed(placeholder);
      moving.remove(moved);
      moved.placeholder = null;
    }
  }

  /** The pods for whose replacements room is kept. Some may be gone. */
  public Set<Pod> moving() {
    return moving;
  }

  /** Says whether a terminating pod will be too long in going for anyone to wait for its room. */
  public void setLingering(Pod pod, boolean lingering) {
    change(pod, () -> pod.lingering = lingering);
  }

  public void setAbandoned(Pod pod, boolean abandoned) {
    change(pod, () -> pod.abandoned = abandoned);
  }

  /** Whether any room is on its way. */
  public boolean anyLeaving() {
    return leavingPods > 0;
  }

  /** What the drivers of all queues hold or use in the account's partition. */
  public Resources driversBeside(Account account) {
    return drivers.getOrDefault(account.partition(), Resources.NONE);
  }

  /** The drivers, held or bound, that say which workers they will create. */
  public Set<Pod> declaringDrivers() {
    return declaringDrivers;
  }

  void setAside(ExpectedPods pods, Node node, Account queue, int sign) {
    node.planned = add(node.planned, pods.footprint().times(pods.count()), sign);
    topology.refresh(node);
    for (Account account = queue; account != null; account = account.parent()) {
      account.planned = add(account.planned, pods.total(), sign);
    }
  }

  public Trial trial() {
    return new Trial(this);
  }

  @SuppressWarnings("ReferenceEquality") // It only spares the observer most changes of a trial.
  void change(Pod pod, Runnable alteration) {
    Node before = pod.node();
    PodInfo info = pod.info;
    Resources requests = pod.requests;
    Account account = pod.chargedTo;
    boolean wasAbandoned = pod.abandoned;
    boolean wasBound = pod.isBound();
    listener.changing();
    book(pod, -1);
    alteration.run();
    book(pod, 1);
    if (info != pod.info
        || requests != pod.requests
        || account != pod.chargedTo
        || wasAbandoned != pod.abandoned) {
      recharged.accept(pod);
    }
    Node after = pod.node();
    boolean moved = !Objects.equals(before, after);
    if (moved || wasBound != pod.isBound()) {
      if (before != null) {
        (wasBound ? before.bound : before.held).remove(pod);
      }
      if (after != null) {
        (pod.isBound() ? after.bound : after.held).add(pod);
      }
    }
    if (before != null && moved) {
      topology.refresh(before);
    }
    if (after != null) {
      topology.refresh(after);
    }
  }

  /** Runs a change of the node's domains or partition, by which its pods are counted. */
  void regroup(Node node, Runnable alteration) {
    List<Pod> occupants = Stream.concat(node.bound.stream(), node.held.stream()).toList();
    occupants.forEach(pod -> countInWorkload(pod, node, -1));
    occupants.forEach(pod -> bookGuest(pod, node, -1));
    listener.regrouping();
    alteration.run();
    occupants.forEach(pod -> countInWorkload(pod, node, 1));
    occupants.forEach(pod -> bookGuest(pod, node, 1));
    occupants.forEach(recharged);
  }

  private void book(Pod pod, int sign) {
    Node node = pod.node();
    if (node != null) {
      bookOnNode(pod, node, sign);
      countInWorkload(pod, node, sign);
      bookDriver(pod, sign);
      bookGuest(pod, node, sign);
      if (pod.asker != null && pod.isStaying()) {
        pod.asker.stayingVictims += sign;
      }
      listener.count(pod, sign);
    }
    if (pod.isPlaceholder()) {
      for (Account account = node == null ? null : pod.keptUnder;
          account != null;
          account = account.parent()) {
        account.planned = add(account.planned, pod.requests(), sign);
        account.usage = add(account.usage, pod.requests(), sign);
      }
      return;
    }
    if (pod.workload != null && !pod.isBound() && pod.isLive()) {
      pod.workload.waitingPods += sign;
    }
    if (pod.workload != null) {
      Cardinality rule = pod.options.cardinality();
      if (rule != null && pod.isLive()) {
        pod.workload.count(rule, sign);
      }
      pod.workload.isolatedPods += pod.isolated ? sign : 0;
      pod.workload.podsWithAntiAffinity += pod.constraints().antiAffinity().isEmpty() ? 0 : sign;
      pod.workload.podsWithMaxPerNode +=
          pod.options.maxPerNode() != null && pod.isLive() ? sign : 0;
    }
    for (Account account = pod.abandoned ? null : pod.chargedTo;
        account != null;
        account = account.parent()) {
      if (pod.isBound()) {
        bookBound(pod, account, sign);
      } else if (pod.isLive()) {
        bookWaiting(pod, account, sign);
      }
    }
  }

  /** A pod counts against the maximum of the partition where it is, wherever it is charged. */
  private void bookGuest(Pod pod, Node node, int sign) {
    if (sign > 0 && !pod.abandoned && pod.isGuest()) {
      pod.host = partitions.counterpartOf(pod.account(), node.partition);
    }
    for (Account account = pod.host; account != null; account = account.parent()) {
      if (!pod.isLeaving()) {
        account.planned = add(account.planned, pod.requests(), sign);
        account.guestsPlanned = add(account.guestsPlanned, pod.requests(), sign);
      }
      if (pod.isBound()) {
        account.present = add(account.present, pod.requests(), sign);
      } else {
        bookStage(pod, account, sign);
      }
      if (pod.isBound() || pod.hasReached(Hold.Stage.CLEARED)) {
        account.guests = add(account.guests, pod.requests(), sign);
      }
    }
    if (sign < 0) {
      pod.host = null;
    }
  }

  /** A victim still counts, since it may be spared after another driver has taken its share. */
  private void bookDriver(Pod pod, int sign) {
    if (pod.isDriver() && pod.isLive() && pod.chargedTo != null) {
      drivers.put(
          pod.chargedTo.partition(), add(driversBeside(pod.chargedTo), pod.requests(), sign));
      if (sign < 0) {
        declaringDrivers.remove(pod);
      } else if (pod.options.workers() != null) {
        declaringDrivers.add(pod);
      }
      for (Account account = pod.chargedTo; account != null; account = account.parent()) {
        account.drivers = add(account.drivers, pod.requests(), sign);
      }
    }
  }

  private void bookOnNode(Pod pod, Node node, int sign) {
    node.isolatedPods += pod.isolated ? sign : 0;
    if (pod.isBound()) {
      node.present = add(node.present, pod.footprint, sign);
      if (pod.isPlaceholder()) {
        node.keptForMoves = add(node.keptForMoves, pod.footprint, sign);
      } else if (!pod.info.managed() || pod.abandoned) {
        node.unmanaged = add(node.unmanaged, pod.footprint, sign);
      }
    }
    if (pod.isLeaving()) {
      node.leavingPods += sign;
      leavingPods += sign;
    } else {
      node.planned = add(node.planned, pod.footprint, sign);
    }
  }

  private static void countInWorkload(Pod pod, Node node, int sign) {
    if (pod.workload != null && !pod.isTerminating() && !pod.victim) {
      pod.workload.count(pod, node, sign);
    }
    Segment segment = pod.segment();
    if (segment != null && pod.workload != null && !pod.isTerminating()) {
      pod.segmentDomain = sign > 0 ? node.labelledAt(segment.level()) : pod.segmentDomain;
      pod.workload.count(segment, pod.segmentDomain, sign);
    }
  }

  private static void bookBound(Pod pod, Account account, int sign) {
    account.boundPods += sign;
    account.present = add(account.present, pod.requests(), sign);
    if (!pod.isLeaving()) {
      account.planned = add(account.planned, pod.requests(), sign);
    }
    if (!pod.isTerminating() && !pod.victim) {
      account.usage = add(account.usage, pod.requests(), sign);
      account.running = add(account.running, pod.requests(), sign);
    }
  }

  private static void bookWaiting(Pod pod, Account account, int sign) {
    if (!pod.ref().isStandIn()) {
      account.waitingPods += sign;
      account.waiting = add(account.waiting, pod.requests(), sign);
    }
    if (pod.hold == null) {
      return;
    }
    account.planned = add(account.planned, pod.requests(), sign);
    // A pod that only a verb has shown must not make its queue look like a borrower.
    if (pod.confirmed) {
      account.usage = add(account.usage, pod.requests(), sign);
    }
    bookStage(pod, account, sign);
  }

  private static void bookStage(Pod pod, Account account, int sign) {
    if (pod.hasReached(Hold.Stage.CLEARED)) {
      account.cleared = add(account.cleared, pod.requests(), sign);
    }
    if (pod.hasReached(Hold.Stage.PASSED)) {
      account.passed = add(account.passed, pod.requests(), sign);
    }
  }

  private static Resources add(Resources sum, Resources amount, int sign) {
    return sign > 0 ? sum.plus(amount) : sum.minus(amount);
  }
}
