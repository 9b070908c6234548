package dev.berth.core.rank;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.queue.Credit;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjDoubleConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Merges the queues' own orders by simulating admission to an empty cluster, as Storm's Resource
 * Aware Scheduler does. In a tree, siblings compete at every level, a parent with the item that has
 * won among its children. It knows nothing of what is running.
 *
 * @param <T> what is ranked
 */
public final class Interleaver<T> {
  private static final List<String> CPU_AND_MEMORY = List.of(Resources.CPU, Resources.MEMORY);
  private static final int SCORES_BETWEEN_PAUSES = 50;

  /** Once a resource has run out, scores divide by this share of its capacity instead. */
  private static final double EXHAUSTED_SHARE = 0.001;

  /** What the interleaver needs to know of an item. */
  public interface Traits<T> {
    Resources request(T item);

    Instant createdAt(T item);

    /** Orders items that were created at the same time. Ties keep their place. */
    int compareNames(T left, T right);
  }

  /** One queue. What it has taken, and its place in a tie, carry over to the next merge. */
  public final class Lane extends Standing {
    private final double[] guarantee;
    private final double[] taken = new double[resources.size()];
    private final double[] head = new double[resources.size()];
    private List<T> items = List.of();
    private int next;
    private boolean newestFirst;
    private final List<Lane> children = new ArrayList<>();
    // The children that have items left. A parent's head can change in any round.
    private final Rivals<Lane> openLeaves = new Rivals<>();
    private final List<Lane> openParents = new ArrayList<>();
    private Lane winner = this;
    private @Nullable Credit credit;

    private Lane(Resources guaranteed, int priority) {
      super(priority, resources.size());
      guarantee = amounts(guaranteed);
    }

    /** Lanes start in the order in which they are added, which breaks the first ties. */
    public Lane addLane(Resources guaranteed, int priority) {
      Lane lane = new Lane(guaranteed, priority);
      children.add(lane);
      lane.wonAt = -children.size();
      sincePause++;
      pauseIfDue();
      return lane;
    }

    /** In the merges from now on, this orders it among the siblings that borrow. */
    void takeTurnsBy(@Nullable Credit its) {
      credit = its;
    }

    private boolean hasItems() {
      return next < items.size() || !openLeaves.isEmpty() || !openParents.isEmpty();
    }

    private T first() {
      return children.isEmpty() ? items.get(next) : winner.first();
    }

    /** Gives a leaf its items for the next merge, best first. */
    public void load(List<T> newItems) {
      items = newItems;
      next = 0;
      newestFirst = false;
    }
  }

  private final Traits<T> traits;
  private final Policy.Order order;
  private final Runnable pause;
  // The scored resources, then any that only a lane with no other score falls back on.
  private final List<String> resources;
  private final int scored;
  private final double[] capacity;
  private final double[] available;
  private final double[] weights;
  private final double[] lastWeights;
  private final Lane root;
  private int sincePause;
  private long round;
  private long firstRound;
  private long lastPlace = Integer.MIN_VALUE;

  /**
   * Starts from an empty cluster.
   *
   * @param pause called now and then during a long merge
   */
  public Interleaver(
      Traits<T> traits,
      Collection<String> scoredResources,
      Resources clusterCapacity,
      Policy.Order order,
      Runnable pause) {
    this.traits = traits;
    this.order = order;
    this.pause = pause;
    Predicate<String> offered = resource -> clusterCapacity.get(resource) > 0;
    scored = (int) scoredResources.stream().filter(offered).count();
    resources =
        Stream.concat(scoredResources.stream(), CPU_AND_MEMORY.stream())
            .filter(offered)
            .distinct()
            .toList();
    capacity = amounts(clusterCapacity);
    available = capacity.clone();
    weights = new double[resources.size()];
    lastWeights = weights.clone();
    root = new Lane(Resources.NONE, 0);
  }

  /** The lane that all others are under. */
  public Lane root() {
    return root;
  }

  /** Empties every lane into {@code out}. */
  public void merge(Consumer<T> out) {
    mergeScored((item, score) -> out.accept(item));
  }

  /** Gives each item with the score that won it its place at the top, or NaN where an age did. */
  void mergeScored(ObjDoubleConsumer<T> out) {
    weighResources();
    firstRound = round;
    openUnder(root);
    while (root.hasItems()) {
      compete(root);
      Lane winner = root.winner;
      double score = winner.newestFirst ? Double.NaN : winner.score;
      for (int i = 0; i < available.length; i++) {
        available[i] -= winner.head[i];
      }
      weighResources();
      round++;
      out.accept(admitUnder(root), score);
      pauseIfDue();
    }
  }

  private void pauseIfDue() {
    if (sincePause > SCORES_BETWEEN_PAUSES) {
      sincePause = 0;
      pause.run();
    }
  }

  private void weighResources() {
    System.arraycopy(weights, 0, lastWeights, 0, weights.length);
    for (int i = 0; i < weights.length; i++) {
      weights[i] = 1 / (available[i] > 0 ? available[i] : capacity[i] * EXHAUSTED_SHARE);
    }
  }

  private void openUnder(Lane parent) {
    for (Lane lane : parent.children) {
      openUnder(lane);
      if (lane.next < lane.items.size()) {
        enter(parent, lane);
        pause.run();
      } else if (lane.hasItems()) {
        parent.openParents.add(lane);
      }
    }
  }

  private void enter(Lane parent, Lane leaf) {
    readHead(leaf);
    judge(leaf);
    parent.openLeaves.add(leaf);
  }

  private void compete(Lane parent) {
    Lane best = parent.openLeaves.best(weights, this::lastPlace, this::wasAhead);
    for (Lane lane : parent.openParents) {
      compete(lane);
      System.arraycopy(lane.winner.head, 0, lane.head, 0, lane.head.length);
      weighHead(lane);
      int before = lane.resource;
      judge(lane);
      // Its larger share of another resource had kept it behind those that it may now tie with.
      if (round > firstRound && lane.wonAt < round && lane.wasLedBy(before, lastWeights)) {
        lane.wonAt = lastPlace();
      }
      best = best == null || lane.isAheadOf(best) ? lane : best;
    }
    parent.winner = requireNonNull(best);
    sincePause++;
  }

  /** Of two leaves that tie. One that has won since has another head, and was ahead of all. */
  private boolean wasAhead(Lane one, Lane other) {
    double before = one.largestShareBy(lastWeights);
    double others = other.largestShareBy(lastWeights);
    return (round == firstRound || Math.max(one.wonAt, other.wonAt) == round || before == others)
        ? one.isAheadOf(other)
        : before < others;
  }

  /** A place in a tie that is behind all others. */
  private long lastPlace() {
    return --lastPlace;
  }

  private T admitUnder(Lane parent) {
    Lane lane = parent.winner;
    for (int i = 0; i < available.length; i++) {
      lane.taken[i] += lane.head[i];
    }
    if (!lane.children.isEmpty()) {
      lane.wonAt = round;
      T item = admitUnder(lane);
      if (!lane.hasItems()) {
        parent.openParents.remove(lane);
      }
      return item;
    }
    parent.openLeaves.remove(lane);
    lane.wonAt = round;
    T item = lane.items.get(lane.next++);
    if (lane.hasItems()) {
      enter(parent, lane);
    }
    return item;
  }

  private void readHead(Lane lane) {
    Resources request = traits.request(lane.first());
    for (int i = 0; i < resources.size(); i++) {
      lane.head[i] = (double) request.get(resources.get(i));
    }
    weighHead(lane);
  }

  private void weighHead(Lane lane) {
    boolean anyCounts = false;
    for (int i = 0; i < resources.size(); i++) {
      double wanted = lane.taken[i] + lane.head[i];
      // A rare resource that the queue has no part in would score 0, and hide a negative score.
      boolean counts =
          i < scored
              ? CPU_AND_MEMORY.contains(resources.get(i)) || wanted > 0 || lane.guarantee[i] > 0
              : !anyCounts;
      anyCounts |= counts && i < scored;
      lane.above[i] = counts ? wanted - lane.guarantee[i] : Double.NaN;
    }
  }

  private void judge(Lane lane) {
    if (order == Policy.Order.UTILIZATION) {
      judgeByUtilization(lane);
      return;
    }
    lane.scoreByLargestShare(weights);
    if (order != Policy.Order.NEWEST_FIRST || lane.score < 0) {
      lane.overGuarantee = lane.score > 0;
      lane.newestFirst &= lane.children.isEmpty();
      if (lane.overGuarantee && lane.credit != null) {
        lane.setScore(lane.credit.scoreAfter(shareLentTo(lane)));
      }
      return;
    }
    if (lane.children.isEmpty() && !lane.newestFirst) {
      turnRound(lane);
      judge(lane);
      return;
    }
    lane.newestFirst = true;
    lane.overGuarantee = true;
    // An age counted back from the end of time orders as a real one does, and never changes.
    lane.setScore(
        (double) (Long.MAX_VALUE >> 12) - (double) traits.createdAt(lane.first()).toEpochMilli());
  }

  /** Without its head, so that the size of a job does not decide whose turn it is. */
  private double shareLentTo(Lane lane) {
    double largest = 0;
    for (int i = 0; i < capacity.length; i++) {
      if (!Double.isNaN(lane.above[i])) {
        largest = Math.max(largest, (lane.taken[i] - lane.guarantee[i]) / capacity[i]);
      }
    }
    return largest;
  }

  private void turnRound(Lane leaf) {
    List<T> rest = new ArrayList<>(leaf.items.subList(leaf.next, leaf.items.size()));
    rest.sort(
        Comparator.comparing(traits::createdAt).reversed().thenComparing(traits::compareNames));
    leaf.load(rest);
    leaf.newestFirst = true;
    readHead(leaf);
  }

  /** YARN's order: what a queue has taken over its guarantee, each as its dominant share. */
  private void judgeByUtilization(Lane lane) {
    double used = 0;
    double guaranteed = 0;
    for (int i = 0; i < scored; i++) {
      used = Math.max(used, lane.taken[i] / capacity[i]);
      guaranteed = Math.max(guaranteed, lane.guarantee[i] / capacity[i]);
    }
    lane.overGuarantee = used >= guaranteed;
    lane.unguaranteed = guaranteed == 0;
    lane.setScore(guaranteed == 0 ? used : used / guaranteed);
    lane.tieBreak = -guaranteed;
  }

  private double[] amounts(Resources vector) {
    return resources.stream().mapToDouble(resource -> (double) vector.get(resource)).toArray();
  }
}
