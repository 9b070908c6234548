package dev.berth.core.state.graph;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Constraints;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.model.SetAside;
import dev.berth.core.model.devices.Demand;
import dev.berth.core.model.disruption.BudgetRefusals;
import dev.berth.core.model.keys.Placement;
import dev.berth.core.model.workload.Membership;
import dev.berth.core.model.workload.PodOptions;
import dev.berth.core.model.workload.Segment;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A pod and its place in the plan. Whatever counts in a sum changes through the {@link Ledger}. */
public final class Pod {
  /** Oldest first. */
  public static final Comparator<Pod> BY_AGE = (one, other) -> PodInfo.byAge(one.info, other.info);

  private static final Resources ONE_SLOT = Resources.of(Resources.PODS, 1);

  /** Each may be tested against every pod of the cluster. */
  private static final int MOST_PEER_RULES = 200;

  PodInfo info;
  PodOptions options;
  @Nullable Membership membership;
  Demand demand = Demand.NONE;
  Resources requests;
  Resources footprint;
  boolean confirmed;
  @Nullable Assignment assignment;
  @Nullable Account chargedTo;
  @Nullable Account host;
  @Nullable Workload workload;
  @Nullable Unit unit;
  @Nullable Node boundTo;
  @Nullable Hold hold;
  // Where it counts for its segment. New levels replace a node's domains before it is counted out.
  @Nullable Object segmentDomain;
  boolean victim;
  @Nullable Unit asker;
  boolean lingering;
  boolean abandoned;
  boolean isolated;
  // For a pod that is moved, what keeps room for its replacement.
  @Nullable Pod placeholder;
  // For a placeholder, the queue under whose maximum it keeps room.
  @Nullable Account keptUnder;
  private @Nullable Set<String> onlyNodes;
  private @Nullable String evictionRefusal;
  private boolean failsToBind;
  private Instant earliestDeadline = Instant.MIN;
  private Instant boundAt = Instant.EPOCH;
  private boolean mayHaveBeenMoved;
  private boolean heldBack;
  private @Nullable PodInfo unedited;
  private @Nullable Duration promisedRuntime;

  /** What no fact tells of a pod. A field that cannot be derived belongs here, for what-if. */
  public record Memory(
      @Nullable Set<String> onlyNodes,
      @Nullable String evictionRefusal,
      boolean failsToBind,
      Instant earliestDeadline,
      Instant boundAt,
      boolean mayHaveBeenMoved,
      boolean heldBack,
      @Nullable PodInfo unedited,
      @Nullable Duration promisedRuntime) {}

  Pod(PodInfo info, boolean confirmed) {
    this.info = info;
    this.confirmed = confirmed;
    options = PodOptions.parse(Map.of());
    requests = info.spec().requests();
    footprint = requests.plus(ONE_SLOT);
  }

  /** It is in no unit and is not managed, so nothing ranks, evicts or writes to it. */
  Pod newPlaceholder() {
    PodRef name = new PodRef(ref().namespace(), ref().name(), "(moved)" + ref().uid());
    Pod copy =
        new Pod(
            new PodInfo(
                name,
                false,
                info.createdAt(),
                info.labels(),
                Map.of(),
                null,
                info.spec(),
                PodStatus.NEW),
            true);
    copy.workload = workload;
    copy.keptUnder = account();
    return copy;
  }

  /**
   * Whether it only keeps room for a moved pod's replacement. It counts as bound, for every rule of
   * fit.
   */
  public boolean isPlaceholder() {
    return keptUnder != null;
  }

  /** Where room is kept for its replacement. Null unless it is being moved. */
  public @Nullable Node destination() {
    return placeholder == null ? null : placeholder.boundTo;
  }

  /** Whether it may be the replacement of a pod that was moved. */
  public boolean mayHaveBeenMoved() {
    return mayHaveBeenMoved;
  }

  public void noteMayHaveBeenMoved() {
    mayHaveBeenMoved = true;
  }

  /** Whether it asks for another queue and was refused, so that its label here is not its own. */
  public boolean isHeldBack() {
    return heldBack;
  }

  public void setHeldBack(boolean heldBack) {
    this.heldBack = heldBack;
  }

  /** Only a managed pod has a membership. */
  void describe(PodInfo newInfo, @Nullable Membership newMembership) {
    if (unedited == null
        && !(info.spec().requests().equals(newInfo.spec().requests())
            && info.annotations().equals(newInfo.annotations())
            && info.labels().equals(newInfo.labels()))) {
      unedited = info;
    }
    Node node = node();
    if (node == null) {
      promisedRuntime = null;
    } else if (promisedRuntime == null && node.nodeHold() != null) {
      promisedRuntime = options.expectedRuntime();
    }
    info = newInfo;
    membership = newMembership;
    options = newMembership == null ? PodOptions.parse(Map.of()) : newMembership.optionsOf(newInfo);
    demand(demand);
  }

  /** The runtime that it declared on a held node, whatever its annotation has said since. */
  public @Nullable Duration promisedRuntime() {
    return promisedRuntime;
  }

  /** As it was before it was first seen to be resized, labelled or annotated. */
  public PodInfo unedited() {
    return unedited != null ? unedited : info;
  }

  /** Takes what an earlier planner knew of it before it was edited. */
  public void recallTerms(PodInfo original, @Nullable Duration promised) {
    unedited = original;
    if (promised != null && isBound()) {
      promisedRuntime = promised;
    }
  }

  void demand(Demand devices) {
    demand = devices;
    requests = info.spec().requests().plus(devices.charge());
    footprint = nodeRequests().plus(ONE_SLOT);
  }

  /** What its DRA devices come to. */
  public Demand demand() {
    return demand;
  }

  public PodInfo info() {
    return info;
  }

  public PodRef ref() {
    return info.ref();
  }

  public PodStatus status() {
    return info.status();
  }

  public PodOptions options() {
    return options;
  }

  /** For a managed pod. */
  public Membership membership() {
    return requireNonNull(membership, "the pod is not managed");
  }

  /** Null if it need share a domain with no other pod. */
  public @Nullable Segment segment() {
    return membership == null ? null : membership.segmenting().segment();
  }

  /** Whether it creates its own workers, and is in no gang with them. */
  public boolean isDriver() {
    return membership != null && membership.createsWorkers();
  }

  public Constraints constraints() {
    return info.spec().constraints();
  }

  /** What it takes from its queue. */
  public Resources requests() {
    return requests;
  }

  /**
   * What it takes from its node. That is less where devices are shared, or their number is open.
   */
  public Resources nodeRequests() {
    return info.spec().requests().plus(demand.room());
  }

  /** Its {@link #nodeRequests} and one pod slot. */
  public Resources footprint() {
    return footprint;
  }

  /** False while only a verb has shown it. Such a pod has no rank, and so evicts nobody. */
  public boolean isConfirmed() {
    return confirmed;
  }

  /** Whether it is in a workload and counts in a queue. */
  public boolean isCharged() {
    return chargedTo != null && workload != null;
  }

  /** Whether it is managed and neither terminating nor finished, and so belongs to a unit. */
  public boolean hasUnit() {
    return unit != null;
  }

  public Unit unit() {
    return requireNonNull(unit, "the pod is in no unit");
  }

  /** For a managed pod. */
  public Workload workload() {
    return requireNonNull(workload, "the pod is in no workload");
  }

  /** For a managed pod. */
  public Account account() {
    return requireNonNull(chargedTo, "the pod is in no queue");
  }

  /** For a managed pod: its own, whatever its gang is charged to. */
  public Assignment assignment() {
    return requireNonNull(assignment, "the pod is in no queue");
  }

  /** For a managed pod: why it did not get the queue that it asked for. */
  public @Nullable Refusal queueProblem() {
    return assignment().problem();
  }

  /** For a managed pod: its priority in its queue. */
  public int priority() {
    return assignment().priority();
  }

  /** The placement that it names, else its queue's. */
  public @Nullable Placement placement() {
    return options.placement() != null || assignment == null
        ? options.placement()
        : assignment.placement();
  }

  public boolean isBound() {
    return boundTo != null;
  }

  public boolean isWaiting() {
    return unit != null && boundTo == null;
  }

  /** Where it is bound, else where it is held. */
  public @Nullable Node node() {
    return boundTo != null ? boundTo : hold == null ? null : hold.node();
  }

  /** Whether it is bound or held on a node of that partition. */
  public boolean isIn(String partition) {
    Node node = node();
    return node != null && node.isKnown() && node.partition.name().equals(partition);
  }

  /** Whether it has room outside the partition that it is charged to. */
  public boolean isGuest() {
    Node node = node();
    return node != null && node.isKnown() && chargedTo != null && !isIn(chargedTo.partition());
  }

  /** Whether it is charged in one of its fallbacks. */
  public boolean hasFallenBack() {
    return chargedTo != null && assignment().fallbacks().contains(chargedTo);
  }

  /** For a guest: its queue's account in the partition where it has room. */
  public @Nullable Account host() {
    return host;
  }

  /** Whether it counts against the account's maximum: in its own partition, or as a guest. */
  public boolean countsIn(Account account) {
    return (chargedTo != null && account.contains(chargedTo))
        || (host != null && account.contains(host));
  }

  public @Nullable Hold hold() {
    return hold;
  }

  public boolean hasReached(Hold.Stage stage) {
    return hold != null && hold.stage().compareTo(stage) >= 0;
  }

  public boolean isTerminating() {
    return info.status().deletionDeadline() != null;
  }

  boolean isFinished() {
    return info.status().phase() == PodStatus.Phase.SUCCEEDED
        || info.status().phase() == PodStatus.Phase.FAILED;
  }

  /** A victim that exits cleanly also ends as Succeeded, but has not done its work. */
  boolean hasSucceeded() {
    return info.status().phase() == PodStatus.Phase.SUCCEEDED && !isTerminating();
  }

  /** Whether it is on a node, and neither finished nor terminating. */
  public boolean isStaying() {
    return isBound() && !isTerminating();
  }

  /** Whether it is neither finished nor terminating. */
  public boolean isLive() {
    return !isFinished() && !isTerminating();
  }

  /** The unit that it is a victim of. */
  public @Nullable Unit asker() {
    return asker;
  }

  /** Whether it has been chosen for eviction. */
  public boolean isVictim() {
    return victim;
  }

  /** Whether it asks to keep its node to its workload, and its queue may. */
  public boolean isIsolated() {
    return isolated;
  }

  /** Whether its room is on its way. */
  public boolean isLeaving() {
    return isTerminating() ? !lingering : victim;
  }

  /**
   * Whether it is leaving, and will really be gone. No kubelet removes a pod from a node that is
   * not ready.
   */
  public boolean willBeGone() {
    Node node = node();
    return isLeaving() && (node == null || node.info().ready());
  }

  /** The nodes that kube-scheduler offered after it turned a held one down; null for no limit. */
  public @Nullable Set<String> onlyNodes() {
    return onlyNodes;
  }

  public void limitTo(@Nullable Set<String> nodes) {
    onlyNodes = nodes;
  }

  /**
   * Whether it is past its grace period on a node that is out of reach, and so in no queue's sums.
   */
  public boolean isAbandoned() {
    return abandoned;
  }

  /** What the API server said when it refused to evict it; null once Berth may try again. */
  public @Nullable String evictionRefusal() {
    return evictionRefusal;
  }

  public void setEvictionRefusal(@Nullable String cause) {
    evictionRefusal = cause;
  }

  public boolean isEvictionRefused() {
    return evictionRefusal != null;
  }

  public boolean isEvictionRefusedByBudget() {
    return evictionRefusal != null && BudgetRefusals.include(evictionRefusal);
  }

  /** Whether it waits, and kube-scheduler is expected to fail to bind it. */
  public boolean failsToBind() {
    return failsToBind;
  }

  public void setFailsToBind(boolean fails) {
    failsToBind = fails;
  }

  /** When Berth first saw it on its node. */
  public Instant boundAt() {
    return boundAt;
  }

  public void noteBound(Instant now) {
    boundAt = now;
  }

  /** No notice of eviction that it is given from now on ends before this. */
  public Instant earliestDeadline() {
    return earliestDeadline;
  }

  public void extendNoticeTo(Instant time) {
    earliestDeadline = time;
  }

  public Memory memory() {
    return new Memory(
        onlyNodes,
        evictionRefusal,
        failsToBind,
        earliestDeadline,
        boundAt,
        mayHaveBeenMoved,
        heldBack,
        unedited,
        promisedRuntime);
  }

  public void recall(Memory memory) {
    onlyNodes = memory.onlyNodes();
    evictionRefusal = memory.evictionRefusal();
    failsToBind = memory.failsToBind();
    earliestDeadline = memory.earliestDeadline();
    boundAt = memory.boundAt();
    mayHaveBeenMoved = memory.mayHaveBeenMoved();
    heldBack = memory.heldBack();
    unedited = memory.unedited();
    promisedRuntime = memory.promisedRuntime();
  }

  /** What keeps this pod alone from starting, whatever the cluster looks like. */
  @Nullable Refusal problem() {
    if (isBound()) {
      return null;
    }
    if (SetAside.keepsWaiting(info)) {
      return Refusal.of(Reason.FAULT);
    }
    if (options.problem() != null) {
      return membership().underItsOwnKey(options.problem());
    }
    if (assignment().problem() != null) {
      return assignment().problem();
    }
    int rules = constraints().sizeOfPeerRules() + constraints().sizeOfPeerWishes();
    if (rules > MOST_PEER_RULES) {
      return new Refusal(
          Reason.TOO_MANY_RULES,
          "its pod affinity, anti-affinity and spread have a size of %d, which may be %d"
              .formatted(rules, MOST_PEER_RULES));
    }
    if (options.isolated() && !isolated) {
      return new Refusal(
          Reason.INVALID_ANNOTATION,
          "%s is true, but the policy's isolation.queues does not list queue %s"
              .formatted(Keys.ISOLATED, account().name()));
    }
    return info.spec().gated()
        ? new Refusal(Reason.GATED, String.join(", ", info.spec().gates()))
        : null;
  }

  @Override
  public String toString() {
    return ref().toString();
  }
}
