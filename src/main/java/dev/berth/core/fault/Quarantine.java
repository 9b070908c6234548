package dev.berth.core.fault;

import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.SetAside;
import dev.berth.core.plan.Planner;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stands between the cluster and one planner after another, and keeps from each what made the last
 * ones fail. It catches nothing: whoever sees the planner throw calls {@link #failed}, and gives
 * the whole cluster to a new one. It belongs to the planner's thread.
 */
public final class Quarantine {
  /** A strike is forgotten after this long without another. */
  public static final Duration MEMORY = Duration.ofMinutes(10);

  /** Of more changed pods than this, only the waiting ones are blamed. */
  private static final int FEW = 32;

  /** Four faults set aside the changed pods, and then all that wait. */
  private static final int HOPELESS = 5;

  private static final String KIND = "objects that are set aside";

  private final InstantSource clock;
  private final Suspects suspects = new Suspects();
  private List<Subject> blamedForPass = List.of();
  private int faultsInARow;

  // Of the present planner.
  private final Map<String, PodInfo> withheldPods = new LinkedHashMap<>();
  private final Map<Subject, Consumer<Planner>> withheldObjects = new LinkedHashMap<>();
  // Since its last good pass, each with whether it waits.
  private Map<Subject, Boolean> changed = new LinkedHashMap<>();
  private @Nullable Subject atWork;
  private boolean planning;
  private boolean hasPlanned;
  private boolean evictionsHeld;

  public Quarantine(InstantSource clock) {
    this.clock = clock;
  }

  public void putPod(Planner planner, PodInfo pod) {
    Subject subject = Subject.of(pod);
    boolean aside = suspects.isSetAside(subject);
    atWork = aside ? null : subject;
    String uid = pod.ref().uid();
    PodInfo outlined = aside ? withheldPods.put(uid, pod) : withheldPods.remove(uid);
    if (outlined != null && (!aside || waits(outlined) != waits(pod))) {
      // As a change of the outline, it would look like an edit of the pod or a move.
      planner.removePod(pod.ref());
    }
    planner.putPod(aside ? SetAside.outlineOf(pod) : pod);
    if (!aside) {
      changed.put(subject, waits(pod));
    }
    atWork = null;
  }

  public void removePod(Planner planner, PodRef pod) {
    withheldPods.remove(pod.uid());
    planner.removePod(pod);
  }

  /**
   * Puts or removes any other object. The last change of one that is set aside is kept for later.
   */
  public void change(Planner planner, Subject object, Consumer<Planner> change) {
    if (suspects.isSetAside(object)) {
      withheldObjects.put(object, change);
      return;
    }
    atWork = object;
    change.accept(planner);
    atWork = null;
  }

  /** Runs a verb, which must use the pod that it is handed. */
  public <T> T ask(Planner planner, PodInfo pod, BiFunction<Planner, PodInfo, T> verb) {
    Subject subject = Subject.of(pod);
    boolean aside = suspects.isSetAside(subject);
    Subject interrupted = atWork;
    atWork = aside ? null : subject;
    T answer = verb.apply(planner, aside ? SetAside.outlineOf(pod) : pod);
    atWork = interrupted;
    return answer;
  }

  /** Runs a pass, with at most one suspect let back, so that a fault in it has one culprit. */
  public void plan(Planner planner, Runnable serveVerbs) {
    Instant now = clock.instant();
    if (hasPlanned) {
      suspects.releaseOne(now).ifPresent(subject -> letBack(planner, subject));
    }
    holdEvictions(planner);
    planning = true;
    planner.plan(serveVerbs);
    planning = false;
    atWork = null;
    hasPlanned = true;
    faultsInARow = 0;
    blamedForPass = List.of();
    changed = new LinkedHashMap<>();
    suspects.forgetBefore(now.minus(MEMORY));
  }

  public Optional<Instant> nextPlanAt(Planner planner) {
    return Stream.concat(planner.nextPlanAt().stream(), suspects.nextRelease().stream())
        .min(Comparator.naturalOrder());
  }

  /** Blames the fault on what was at work, and gets ready for a new planner. */
  public void failed() {
    blamedForPass = atWork == null && planning ? suspectsOfPass() : List.of();
    boolean culpritKnown =
        suspects.blame(atWork == null ? blamedForPass : List.of(atWork), clock.instant());
    faultsInARow = culpritKnown ? 0 : faultsInARow + 1;
    withheldPods.clear();
    withheldObjects.clear();
    changed = new LinkedHashMap<>();
    atWork = null;
    planning = false;
    hasPlanned = false;
    evictionsHeld = false;
  }

  /** Whether faults repeat with no good pass between them, and no culprit is found. */
  public boolean isHopeless() {
    return faultsInARow >= HOPELESS;
  }

  public List<Subject> setAside() {
    return suspects.setAside();
  }

  private List<Subject> suspectsOfPass() {
    // To a new planner every pod has changed, so the last one's suspects come first.
    List<Subject> again = blamedForPass.stream().filter(changed::containsKey).toList();
    return !again.isEmpty()
        ? again
        : changed.entrySet().stream()
            .filter(entry -> entry.getValue() || (hasPlanned && changed.size() <= FEW))
            .map(Map.Entry::getKey)
            .toList();
  }

  private void letBack(Planner planner, Subject subject) {
    Consumer<Planner> change = withheldObjects.remove(subject);
    if (change != null) {
      change(planner, subject, change);
    }
    withheldPods.values().stream()
        .filter(pod -> Subject.of(pod).equals(subject))
        .toList()
        .forEach(pod -> putPod(planner, pod));
    // A fault that only a review meets must come in this pass too.
    planner.skipPauseBetweenReviews();
    atWork = subject;
  }

  /**
   * Without a running pod or another object, a gang can look broken, or a queue like a borrower.
   */
  private void holdEvictions(Planner planner) {
    boolean hold =
        !withheldObjects.isEmpty()
            || withheldPods.values().stream()
                .anyMatch(pod -> pod.managed() && pod.status().node() != null);
    if (hold != evictionsHeld) {
      evictionsHeld = hold;
      planner.setCurrent(KIND, !hold);
    }
  }

  private static boolean waits(PodInfo pod) {
    return pod.managed() && pod.status().node() == null;
  }
}
