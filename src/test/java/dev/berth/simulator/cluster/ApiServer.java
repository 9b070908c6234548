package dev.berth.simulator.cluster;

import static java.util.Objects.requireNonNull;

import dev.berth.core.action.EvictionAnswer;
import dev.berth.core.model.BudgetInfo;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.PodStatus.Phase;
import dev.berth.core.model.Resources;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.core.model.disruption.TimeNotice;
import dev.berth.core.model.storage.ClaimInfo;
import dev.berth.core.model.storage.StorageFact;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Keeps the truth, takes writes, and tells its watchers. */
public final class ApiServer {
  private final World world;
  private final Facts facts = new Facts();
  private final List<Watch> watches = new ArrayList<>();
  private final List<Watcher> insiders = new ArrayList<>();
  private final Set<String> evicted = new HashSet<>();
  private final Map<String, Instant> deletedAt = new HashMap<>();
  private Instant lastWrite = Agenda.START;

  public ApiServer(World world) {
    this.world = world;
  }

  public Facts facts() {
    return facts;
  }

  public Instant lastWrite() {
    return lastWrite;
  }

  /** Lists everything at once, and sends what changes from then on. */
  public Watch listAndWatch(String client, Stage stage, Consumer<Change> receiver) {
    facts.list(world.dice()).forEach(receiver);
    watches.removeIf(watch -> !watch.isOpen());
    Watch watch = new Watch(world, client, stage, receiver);
    watches.add(watch);
    return watch;
  }

  /** Tells the watcher within each write, so it must put off any write of its own. */
  void tellAtOnce(Watcher insider) {
    insiders.add(insider);
  }

  public void write(Change.Kind kind, Consumer<Watcher> content) {
    write(new Change(kind, content));
  }

  private void write(Change change) {
    lastWrite = world.now();
    change.tell(facts);
    insiders.forEach(change::tell);
    watches.forEach(watch -> watch.send(change));
  }

  public void putNode(NodeInfo node) {
    write(Change.Kind.NODE, to -> to.putNode(node));
  }

  void putClaim(ClaimInfo claim) {
    write(Change.of(claim));
  }

  public void putStorage(StorageFact fact) {
    write(Change.of(fact));
  }

  public void putDevices(DeviceFact fact) {
    write(Change.of(fact, true));
  }

  public void removeDevices(DeviceFact fact) {
    write(Change.of(fact, false));
  }

  void putPod(PodInfo pod) {
    write(Change.Kind.POD, to -> to.putPod(pod));
  }

  void removePod(PodRef pod) {
    if (facts.pod(pod.uid()) != null) {
      world.log(History.Kind.GONE, pod, "");
      write(Change.Kind.POD, to -> to.removePod(pod));
    }
  }

  void editStatus(PodRef ref, Consumer<Pods.Status> edit) {
    PodInfo pod = facts.pod(ref.uid());
    if (pod != null) {
      PodInfo edited = Pods.edited(pod, edit);
      if (!edited.status().equals(pod.status())) {
        putPod(edited);
      }
    }
  }

  public void nominate(PodRef pod, @Nullable String node) {
    editStatus(pod, status -> status.nominatedNode = node);
  }

  public void mark(PodRef pod, @Nullable EvictionMark mark) {
    editStatus(pod, status -> status.mark = mark);
  }

  /** As Berth reads it, a pod is terminating once it is told that it is ended. */
  public void tellTime(PodRef pod, @Nullable TimeNotice notice) {
    if (notice != null && notice.hasEnded()) {
      deletedAt.putIfAbsent(pod.uid(), world.timestamp());
    }
    editStatus(pod, status -> status.timeNotice = notice);
  }

  public void lowerActiveDeadline(PodRef ref, Duration deadline) {
    edit(
        ref,
        pod -> {
          Duration present = pod.spec().activeDeadline();
          return present != null && present.compareTo(deadline) < 0
              ? pod
              : pod.withSpec(pod.spec().withActiveDeadline(deadline));
        });
  }

  /** A deletion with the least grace, which only a kubelet can complete. */
  public void kill(PodRef ref) {
    PodInfo pod = facts.pod(ref.uid());
    NodeInfo node = pod == null ? null : facts.node(Pods.nodeOf(pod));
    if (node != null && !Kubelets.isDead(node)) {
      editStatus(ref, status -> status.phase = Phase.FAILED);
      removePod(ref);
    }
  }

  /** Takes the Job controller's finalizer off a pod that runs, or puts it back. */
  public void setTracked(PodRef ref, boolean tracked) {
    PodInfo pod = facts.pod(ref.uid());
    if (pod != null
        && (pod.status().deletionDeadline() == null || pod.status().isOutOfTime())
        && (tracked || (Pods.isOfAJob(pod) && Pods.isLive(pod)))) {
      editStatus(ref, status -> status.untracked = !tracked);
    }
  }

  /** Changes the wake annotation, which the planner's facts leave out. */
  public void wake(PodRef ref) {
    PodInfo pod = facts.pod(ref.uid());
    if (pod != null) {
      write(
          Change.Kind.POD,
          to -> {
            to.putPod(pod);
            to.woken(ref);
          });
    }
  }

  /** Does nothing to a pod that is gone, or that the edit leaves as it is. */
  public void edit(PodRef ref, UnaryOperator<PodInfo> edit) {
    PodInfo pod = facts.pod(ref.uid());
    if (pod != null && !edit.apply(pod).equals(pod)) {
      putPod(edit.apply(pod));
    }
  }

  public void annotate(PodInfo pod, String key, String value) {
    putPod(pod.withAnnotation(key, value));
  }

  public void resize(PodInfo pod, Resources requests) {
    putPod(Pods.resized(pod, requests));
  }

  /** As in Kubernetes, the node need not exist. */
  boolean bind(PodRef ref, String node) {
    PodInfo pod = facts.pod(ref.uid());
    if (pod == null || !Pods.isWaiting(pod) || Denial.keepsFromBinding(pod)) {
      return false;
    }
    world.log(History.Kind.BOUND, ref, node);
    editStatus(
        ref,
        status -> {
          status.node = node;
          status.unschedulable = false;
          status.bindFailure = PodStatus.BindFailure.NONE;
        });
    return true;
  }

  /** A pod on a node goes when its kubelet says so; any other goes at once. */
  public void delete(PodRef ref, Duration gracePeriod) {
    PodInfo pod = facts.pod(ref.uid());
    if (pod == null || Pods.isTerminating(pod)) {
      return;
    }
    if (Pods.isOnNode(pod)) {
      deletedAt.put(ref.uid(), world.timestamp());
      editStatus(ref, status -> status.deletionDeadline = world.timestamp().plus(gracePeriod));
    } else {
      removePod(ref);
    }
  }

  /** What the Eviction API would answer, or else a deletion. */
  public EvictionAnswer dryRun(PodRef ref, boolean despiteBudget) {
    PodInfo pod = facts.pod(ref.uid());
    if (pod == null) {
      return EvictionAnswer.GONE;
    }
    return Denial.EVICTION.appliesTo(pod) || !(budgetAllows(pod, false) || despiteBudget)
        ? EvictionAnswer.REFUSED
        : EvictionAnswer.ACCEPTED;
  }

  /** The Eviction API, with a UID precondition. It can shorten a grace period that has begun. */
  public EvictionAnswer evict(PodRef ref, Duration gracePeriod, boolean despiteBudget) {
    PodInfo pod = facts.pod(ref.uid());
    if (pod == null) {
      return EvictionAnswer.GONE;
    }
    if (Denial.EVICTION.appliesTo(pod)
        || Denial.REAL_EVICTION.appliesTo(pod)
        || !(budgetAllows(pod, true) || despiteBudget)) {
      return EvictionAnswer.REFUSED;
    }
    if (Pods.isLive(pod)) {
      evicted.add(ref.uid());
      world.log(History.Kind.EVICTED, ref, "from " + pod.status().node());
    }
    if (Pods.isTerminating(pod)) {
      shorten(pod, gracePeriod);
    } else {
      delete(ref, gracePeriod);
    }
    return EvictionAnswer.ACCEPTED;
  }

  public boolean wasEvicted(PodRef pod) {
    return evicted.contains(pod.uid());
  }

  private void shorten(PodInfo pod, Duration gracePeriod) {
    Instant sooner =
        Collections.max(
            List.of(
                world.timestamp(),
                requireNonNull(deletedAt.get(pod.ref().uid())).plus(gracePeriod)));
    if (sooner.isBefore(requireNonNull(pod.status().deletionDeadline()))) {
      editStatus(pod.ref(), status -> status.deletionDeadline = sooner);
    }
  }

  private boolean budgetAllows(PodInfo pod, boolean charge) {
    List<BudgetInfo> budgets =
        pod.status().phase() == Phase.RUNNING && Pods.isLive(pod)
            ? facts.budgetsOf(pod)
            : List.of();
    if (budgets.size() != 1) {
      return budgets.isEmpty();
    }
    BudgetInfo budget = budgets.get(0);
    if (!pod.status().ready() && budget.freesUnready()) {
      return true;
    }
    if (budget.disruptionsAllowed() == 0 || !charge) {
      return budget.disruptionsAllowed() > 0;
    }
    Set<String> disrupted = new TreeSet<>(budget.disruptedPods());
    disrupted.add(pod.ref().name());
    BudgetInfo charged = budget.allowing(budget.disruptionsAllowed() - 1, disrupted);
    write(Change.Kind.BUDGET, to -> to.putBudget(charged));
    return true;
  }
}
