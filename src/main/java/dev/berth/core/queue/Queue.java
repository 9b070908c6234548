package dev.berth.core.queue;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.QueueState;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Partition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A tenant, with its guarantee and maximum worked out for the cluster as it is. */
public final class Queue {
  /** The excess of a unit that requests nothing: it borrows, but less than any other. */
  private static final double BARELY_BORROWING = Double.MIN_VALUE;

  private static final double ROUNDING = 1e-9;
  private static final int MOST_NAMED = 5;

  private final Account account;
  final List<Queue> children = new ArrayList<>();
  @Nullable Queue parent;
  QueueSpec spec;
  Resources guarantee = Resources.NONE;
  SortedSet<String> covered = new TreeSet<>();
  SortedMap<String, Long> max = new TreeMap<>();
  Resources capacity = Resources.NONE;
  Map<String, Resources> booked = Map.of();
  @Nullable Credit credit;

  private @Nullable Backlog backlog;
  private long backlogVersion;

  Queue(QueueSpec spec, String partition) {
    this.spec = spec;
    account = new Account(spec.name(), partition);
  }

  /**
   * A copy of it and the queues under it, with empty accounts, which later changes do not reach.
   */
  public Queue sharesAlone() {
    Queue copy = new Queue(spec, account.partition());
    copy.guarantee = guarantee;
    copy.booked = booked;
    copy.credit = credit;
    copy.covered = new TreeSet<>(covered);
    copy.max = new TreeMap<>(max);
    copy.capacity = capacity;
    for (Queue child : children) {
      Queue below = child.sharesAlone();
      below.parent = copy;
      copy.children.add(below);
    }
    return copy;
  }

  public String name() {
    return spec.name();
  }

  public QueueSpec spec() {
    return spec;
  }

  /** Null under the root. */
  public @Nullable Queue parent() {
    return parent;
  }

  /** In name order. */
  public List<Queue> children() {
    return Collections.unmodifiableList(children);
  }

  /** Only a leaf holds workloads. */
  public boolean isLeaf() {
    return children.isEmpty();
  }

  /** A queue with a template is a parent even while it selects no namespace. */
  public boolean takesPods() {
    return isLeaf() && spec.namespaceQueues() == null;
  }

  /** Whether it stands under the root only because the parent that it names cannot be used. */
  public boolean isAdrift() {
    return parent == null && spec.parent() != null;
  }

  public Account account() {
    return account;
  }

  public Resources guarantee() {
    return guarantee;
  }

  /** The parts of the guarantee that reservations have now, by their name. */
  public Map<String, Resources> booked() {
    return booked;
  }

  /** Null unless the order is History. */
  public @Nullable Credit credit() {
    return credit;
  }

  /** Whether it borrows, and for their weights its excess is at least a sibling's. */
  public boolean borrowsAsMuchAs(Queue sibling, double excess, double siblingsExcess) {
    return excess > 0 && excess * sibling.weight() >= siblingsExcess * weight() * (1 - ROUNDING);
  }

  private double weight() {
    return credit == null ? 1 : credit.weight();
  }

  /** With the cpu and memory that come with it on these nodes, as for its guarantee. */
  public Resources withCompanions(Resources named, Partition nodes) {
    return Shares.withCompanions(named, covered, nodes);
  }

  /** Its own, completed by its ancestors'. */
  public QueueOptions options() {
    return parent == null ? spec.options() : spec.options().under(parent.options());
  }

  /** By the nearest list of partitions, from its own upwards. */
  public boolean mayUse(String partition) {
    QueuePartitions own = spec.partitions();
    return partition.equals(PartitionSpec.DEFAULT)
        || (own.listed() != null
            ? own.shareOf(partition) != null
            : parent != null && parent.mayUse(partition));
  }

  /** In the order of the list that it has or inherits, and then the default one. */
  public List<String> usablePartitions() {
    List<QueuePartitions.Share> own = spec.partitions().listed();
    if (own == null) {
      return parent == null ? List.of(PartitionSpec.DEFAULT) : parent.usablePartitions();
    }
    return Stream.concat(
            own.stream().map(QueuePartitions.Share::name), Stream.of(PartitionSpec.DEFAULT))
        .toList();
  }

  /** For pods that name none. One that its own list leaves out is not inherited. */
  public String defaultPartition() {
    String own = spec.partitions().defaultPartition();
    if (own != null) {
      return own;
    }
    String inherited = parent == null ? PartitionSpec.DEFAULT : parent.defaultPartition();
    return mayUse(inherited) ? inherited : PartitionSpec.DEFAULT;
  }

  /** For pods that name none. Those that its own list leaves out are not inherited. */
  public List<String> fallbackPartitions() {
    List<String> own = spec.partitions().fallbacks();
    if (own != null || parent == null) {
      return own == null ? List.of() : own;
    }
    List<String> inherited = parent.fallbackPartitions();
    return inherited.isEmpty() ? inherited : inherited.stream().filter(this::mayUse).toList();
  }

  /** Its own, else its nearest ancestor's. */
  @Nullable Integer maxPriority() {
    return spec.maxPriority() != null || parent == null ? spec.maxPriority() : parent.maxPriority();
  }

  /** Its own, else its nearest ancestor's. */
  public @Nullable Duration maxRuntime() {
    Duration own = spec.options().limits().maxRuntime();
    return own != null || parent == null ? own : parent.maxRuntime();
  }

  /** Each time is its own, else its nearest ancestor's, else the policy's. */
  EvictionTimes times(EvictionTimes ofPolicy) {
    return (parent == null ? ofPolicy : parent.times(ofPolicy)).overriddenBy(spec.times());
  }

  /** The queue that sets its minRuntime; null if the policy does. */
  public @Nullable String sourceOfMinRuntime() {
    // A template's leaf has a copy of its parent's times.
    boolean isOwn =
        spec.times().minRuntime() != null
            && (parent == null
                || parent.spec.namespaceQueues() == null
                || !parent.spec.times().equals(spec.times()));
    return isOwn ? name() : parent == null ? null : parent.sourceOfMinRuntime();
  }

  /** Whether any queue's guarantee names the resource. */
  public boolean covers(String resource) {
    return covered.contains(resource);
  }

  /** One that is adrift is stopped too, or losing its parent would lift that parent's limits. */
  public boolean isStopped() {
    return spec.state() == QueueState.STOPPED || isAdrift();
  }

  public Backlog backlog() {
    QueueOptions options = options();
    if (backlog == null || backlogVersion != account.demandVersion() || !backlog.isFor(options)) {
      backlog = Backlog.of(options, account.units());
      backlogVersion = account.demandVersion();
    }
    return backlog;
  }

  /** The most that it could use: the capacity, cut to its own and its ancestors' maximums. */
  public Resources reach() {
    Resources reach = parent == null ? capacity : parent.reach();
    for (Map.Entry<String, Long> limit : max.entrySet()) {
      long above = reach.get(limit.getKey()) - limit.getValue();
      reach = reach.minus(Resources.of(limit.getKey(), Math.max(0, above)));
    }
    return reach;
  }

  public Resources capacity() {
    return capacity;
  }

  /** Null if the resource is not limited. */
  public @Nullable Long maximumOf(String resource) {
    return max.get(resource);
  }

  /** The lowest maximum of the queue and its ancestors; {@code Long.MAX_VALUE} if there is none. */
  public long ceilingOf(String resource) {
    long own = max.getOrDefault(resource, Long.MAX_VALUE);
    return parent == null ? own : Math.min(own, parent.ceilingOf(resource));
  }

  /** Whether the request names something that the guarantee covers, and fits in {@code left}. */
  public boolean entitles(Resources request, Resources left) {
    boolean anyCovered = false;
    for (String resource : covered) {
      long asked = request.get(resource);
      if (asked > 0 && asked > left.get(resource)) {
        return false;
      }
      anyCovered |= asked > 0;
    }
    return anyCovered;
  }

  /**
   * How far {@code usage} is above the guarantee, as a share of the capacity, for a unit with this
   * request. Above zero means borrowing.
   */
  public double excess(Resources usage, Resources request) {
    double largest = largestExcess(covered, usage, request);
    if (largest == Double.NEGATIVE_INFINITY) {
      largest = largestExcess(request.names(), usage, request);
    }
    return largest == Double.NEGATIVE_INFINITY ? BARELY_BORROWING : largest;
  }

  private double largestExcess(Collection<String> resources, Resources usage, Resources request) {
    double largest = Double.NEGATIVE_INFINITY;
    for (String resource : resources) {
      if (request.get(resource) > 0) {
        double above = (double) (usage.get(resource) - guarantee.get(resource));
        largest = Math.max(largest, above / (double) Math.max(1, capacity.get(resource)));
      }
    }
    return largest;
  }

  /**
   * By how much {@code total} is above the maximum, in the resources that {@code request} names.
   */
  public Resources aboveMaximum(Resources total, Resources request) {
    Resources above = Resources.NONE;
    for (Map.Entry<String, Long> limit : max.entrySet()) {
      long over = total.get(limit.getKey()) - limit.getValue();
      if (over > 0 && request.get(limit.getKey()) > 0) {
        above = above.plus(Resources.of(limit.getKey(), over));
      }
    }
    return above;
  }

  public Refusal refusalAsParent() {
    if (spec.namespaceQueues() != null) {
      // Its children's names would tell of other teams' namespaces.
      return new Refusal(
          Reason.QUEUE_IS_PARENT,
          "queue %s is the parent of a leaf for each namespace that it selects".formatted(name()));
    }
    return new Refusal(
        Reason.QUEUE_IS_PARENT,
        "queue %s is the parent of %s"
                .formatted(
                    name(),
                    String.join(
                        ", ", children.stream().limit(MOST_NAMED).map(Queue::name).toList()))
            + (children.size() > MOST_NAMED ? " and others" : ""));
  }

  /** The figures behind a refusal at the maximum. */
  public String describeMaximum(Resources used, Resources request) {
    StringJoiner text = new StringJoiner("; ");
    for (String resource : aboveMaximum(used.plus(request), request).names()) {
      // A request that is above the maximum by itself is judged as if the queue used nothing.
      String uses =
          used.get(resource) == 0
              ? ""
              : " uses " + Resources.format(resource, used.get(resource)) + ",";
      text.add(
          "queue %s may use %s %s,%s and this asks for %s"
              .formatted(
                  account.title(),
                  Resources.format(resource, max.getOrDefault(resource, 0L)),
                  resource,
                  uses,
                  Resources.format(resource, request.get(resource))));
    }
    return text.toString();
  }
}
