package dev.berth.core.usage.meter;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.Newcomer;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Assignment;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.usage.meter.Charge.Stage;
import dev.berth.core.usage.meter.Observation.Guarantee;
import dev.berth.core.usage.meter.Observation.Life;
import dev.berth.core.usage.meter.Observation.PodChange;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Tells what each pass of a planner has changed. Only the first looks at every pod. Trials are
 * undone by then, so they count for nothing.
 */
public final class Observer {
  private final ClusterState state;
  private final QueueTree queues;
  private final Consumer<Observation> out;
  private final IdentityHashMap<Pod, Charge> charges = new IdentityHashMap<>();
  private final Set<Pod> terminating = new HashSet<>();
  private Set<Pod> changed = new LinkedHashSet<>();
  private Map<String, Resources> capacity = Map.of();
  private long sharesVersion = -1;

  public Observer(ClusterState state, QueueTree queues, Consumer<Observation> out) {
    this.state = state;
    this.queues = queues;
    this.out = out;
  }

  public void passEnded(Instant now) {
    boolean first = sharesVersion < 0;
    if (first) {
      state.ledger().onRecharge(pod -> changed.add(pod));
    }
    List<PodChange> pods = changesOf(first ? state.pods() : takeChanged());
    Map<String, Resources> newCapacity = newCapacity();
    List<Guarantee> guarantees = newGuarantees();
    if (!pods.isEmpty() || newCapacity != null || guarantees != null) {
      out.accept(new Observation(now, newCapacity, guarantees, pods, first ? lives() : List.of()));
    }
  }

  private Collection<Pod> takeChanged() {
    Set<Pod> taken = changed;
    // To clear a set costs as much as it once held.
    changed = new LinkedHashSet<>();
    return taken;
  }

  private List<PodChange> changesOf(Collection<Pod> pods) {
    List<PodChange> changes = new ArrayList<>();
    for (Pod pod : pods) {
      Charge after = chargeOf(pod);
      Charge before = after == null ? charges.remove(pod) : charges.put(pod, after);
      // One that is first seen as it leaves was for the last planner to count.
      boolean evicted =
          beginsToLeave(pod, after)
              && before != null
              && pod.status().mark() != null
              && !pod.status().isOutOfTime();
      if (evicted || !Objects.equals(before, after)) {
        changes.add(new PodChange(before, after, pod.status().runningSince(), evicted));
      }
    }
    return changes;
  }

  /** By being deleted, and not by finishing. With no grace period it is gone at once. */
  private boolean beginsToLeave(Pod pod, @Nullable Charge charge) {
    return charge == null
        ? !terminating.remove(pod) && (pod.isTerminating() || pod.isLive())
        : pod.isTerminating() && terminating.add(pod);
  }

  private static @Nullable Charge chargeOf(Pod pod) {
    if (!pod.isCharged()
        || !pod.isConfirmed()
        || pod.ref().isStandIn()
        || !(pod.isBound() || pod.isLive())) {
      return null;
    }
    Account host = pod.host();
    if (!pod.isBound()) {
      // The planner ranks it now in one fallback and now in another.
      Account asked = pod.hasFallenBack() ? pod.assignment().account() : pod.account();
      return charge(pod, asked, Stage.WAITING);
    }
    if (pod.isAbandoned()) {
      return charge(pod, pod.account(), Stage.ABANDONED);
    }
    return host == null
        ? charge(pod, pod.account(), Stage.ON_NODE)
        : charge(pod, host, Stage.GUEST);
  }

  private static Charge charge(Pod pod, Account account, Stage stage) {
    return new Charge(
        account.partition(), account.name(), pod.ref().namespace(), stage, pod.requests());
  }

  private List<Life> lives() {
    List<Life> lives = new ArrayList<>();
    for (Pod pod : state.pods()) {
      PodStatus status = pod.status();
      Charge charge = charges.get(pod);
      if (charge != null) {
        lives.add(lifeOf(pod, charge, pod.assignment()));
      } else if (pod.info().managed()
          && status.startedAt() != null
          && status.finishedAt() != null) {
        // The planner charges a finished pod to nobody.
        Newcomer asItWas = state.readNew(pod.info());
        lives.add(lifeOf(pod, chargeOfFinished(asItWas), asItWas.assignment()));
      }
    }
    return lives;
  }

  private Charge chargeOfFinished(Newcomer pod) {
    Account account = pod.assignment().account();
    String name = pod.info().status().node();
    Node node = name == null ? null : state.topology().node(name);
    String ranIn = node != null && node.isKnown() ? node.partition().name() : account.partition();
    Stage stage = ranIn.equals(account.partition()) ? Stage.ON_NODE : Stage.GUEST;
    return new Charge(ranIn, account.name(), pod.info().ref().namespace(), stage, pod.requests());
  }

  private Life lifeOf(Pod pod, Charge charge, Assignment assignment) {
    PodInfo info = pod.info();
    Account asked =
        assignment.fallbacks().contains(assignment.account())
            ? state.assignmentOf(info.withStatus(PodStatus.NEW)).account()
            : assignment.account();
    return new Life(
        charge,
        charge.stage() == Stage.WAITING ? charge.partition() : asked.partition(),
        info.createdAt(),
        info.status().startedAt(),
        info.status().finishedAt());
  }

  private @Nullable Map<String, Resources> newCapacity() {
    Map<String, Resources> now = new HashMap<>();
    queues.partitions().forEach(tree -> now.put(tree.partition(), tree.capacity()));
    if (now.equals(capacity)) {
      return null;
    }
    capacity = now;
    return now;
  }

  private @Nullable List<Guarantee> newGuarantees() {
    if (sharesVersion == queues.sharesVersion()) {
      return null;
    }
    sharesVersion = queues.sharesVersion();
    List<Guarantee> all = new ArrayList<>();
    queues.partitions().forEach(tree -> tree.top().forEach(top -> collect(top, List.of(), all)));
    return all;
  }

  private static void collect(Queue queue, List<String> ancestors, List<Guarantee> all) {
    List<String> path = new ArrayList<>(ancestors);
    path.add(queue.name());
    Resources own = queue.guarantee();
    for (Queue child : queue.children()) {
      own = own.minus(child.guarantee());
      collect(child, path, all);
    }
    all.add(new Guarantee(queue.account().partition(), List.copyOf(path), own.atLeastZero()));
  }
}
