package dev.berth.kube.actuator;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.WaitNotice;
import dev.berth.core.model.PodRef;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * When to look at each waiting pod next, and what its Event last said. News of a reason comes ahead
 * of follow-ups, which correct the figures ever more rarely and keep the Event from expiring.
 * Thread-safe.
 */
final class WaitSchedule {
  /** A pod that starts sooner costs no Event. */
  static final Duration WORTH_TELLING = Duration.ofSeconds(1);

  /** The API server keeps an Event for an hour after its last change. */
  static final Duration RENEWAL = Duration.ofMinutes(30);

  static final Duration FIRST_FOLLOW_UP = Duration.ofSeconds(5);

  /** A follow-up lets a burst of starts go by, but a cluster may be busy for good. */
  static final Duration GIVING_WAY = Duration.ofMinutes(1);

  static final Duration RETRY = Duration.ofSeconds(10);

  /** Above the 150,000 pods that Kubernetes supports. */
  static final int CAPACITY = 200_000;

  private static final int FOLLOW_UP_GROWTH = 5;
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

  /** So many changes of reason are usual for one pod, and are told without a growing pause. */
  private static final int USUAL_CHANGES = 4;

  private static final Comparator<Wait> BY_DUE =
      Comparator.<Wait, Instant>comparing(wait -> wait.due).thenComparing(wait -> wait.pod.uid());

  private static final class Wait {
    final PodRef pod;
    Instant due = Instant.MAX;
    @Nullable WaitNotice known;
    @Nullable WaitNotice told;
    Instant toldAt = Instant.MIN;
    Duration followUp = FIRST_FOLLOW_UP;
    Duration pause = WORTH_TELLING;
    int changes;
    boolean newsSinceLook;

    Wait(PodRef pod) {
      this.pod = pod;
    }
  }

  private final Map<PodRef, Wait> waits = new HashMap<>();
  // By namespace. These take turns, so that no backlog delays another tenant's news.
  private final Map<String, NavigableSet<Wait>> news = new LinkedHashMap<>();
  private final NavigableSet<Wait> followUps = new TreeSet<>(BY_DUE);

  /** Notes that the pod has a new reason. False if there is no room to remember it. */
  synchronized boolean changed(Decision decision) {
    PodRef pod = decision.pod();
    if (waits.size() >= CAPACITY && !waits.containsKey(pod)) {
      return false;
    }
    Wait wait = waits.computeIfAbsent(pod, Wait::new);
    wait.newsSinceLook = true;
    wait.known = new WaitNotice(decision.reason(), decision.message(), decision.remedy(), false);
    if (!newsOf(wait).contains(wait) || wait.due.isAfter(timeForNews(wait, decision.at()))) {
      scheduleNews(wait, decision.at());
    }
    return true;
  }

  synchronized void forget(PodRef pod) {
    Wait wait = waits.remove(pod);
    if (wait != null) {
      newsOf(wait).remove(wait);
      followUps.remove(wait);
    }
  }

  /** They stay due until they are settled, postponed or forgotten. */
  synchronized List<PodRef> due(Instant now, int most, boolean busy) {
    Instant forFollowUps = busy ? now.minus(GIVING_WAY) : now;
    List<Wait> due =
        Stream.concat(dueNews(now, most).stream(), dueIn(followUps, forFollowUps, most))
            .limit(most)
            .toList();
    due.forEach(wait -> wait.newsSinceLook = false);
    return due.stream().map(wait -> wait.pod).toList();
  }

  /** Earlier figures for the same reason are better than none. */
  synchronized WaitNotice fullest(PodRef pod, WaitNotice current) {
    Wait wait = waits.get(pod);
    if (wait == null) {
      return current;
    }
    if (!current.brief()) {
      wait.known = current;
    }
    return wait.known != null && wait.known.reason() == current.reason() ? wait.known : current;
  }

  /** A checked remedy that its Event has is better than a hint, while the cause is the same. */
  synchronized WaitNotice withAdviceTold(PodRef pod, WaitNotice notice) {
    Wait wait = waits.get(pod);
    WaitNotice told = wait == null ? null : wait.told;
    return told != null && told.advice().checked() && told.cause().equals(notice.cause())
        ? told
        : notice;
  }

  /** Whether its Event says this, and is not near its end. */
  synchronized boolean isTold(PodRef pod, WaitNotice notice, Instant now) {
    Wait wait = waits.get(pod);
    return wait == null || (notice.equals(wait.told) && now.isBefore(wait.toldAt.plus(RENEWAL)));
  }

  synchronized void wrote(PodRef pod, WaitNotice notice, Instant now) {
    Wait wait = waits.get(pod);
    if (wait == null) {
      return;
    }
    if (wait.told == null || wait.told.reason() != notice.reason()) {
      wait.followUp = FIRST_FOLLOW_UP;
      if (++wait.changes > USUAL_CHANGES) {
        wait.pause = Collections.min(List.of(wait.pause.multipliedBy(2), LONGEST_PAUSE));
      }
    }
    wait.told = notice;
    wait.toldAt = now;
  }

  /** Its Event is up to date. */
  synchronized void settle(PodRef pod, Instant now) {
    Wait wait = waits.get(pod);
    if (wait == null) {
      return;
    }
    if (wait.newsSinceLook) {
      scheduleNews(wait, now);
      return;
    }
    Instant next = Collections.min(List.of(now.plus(wait.followUp), wait.toldAt.plus(RENEWAL)));
    wait.followUp = Collections.min(List.of(wait.followUp.multipliedBy(FOLLOW_UP_GROWTH), RENEWAL));
    schedule(wait, followUps, next);
  }

  /** Its Event could not be brought up to date. */
  synchronized void postpone(PodRef pod, Instant now) {
    Wait wait = waits.get(pod);
    if (wait != null && wait.newsSinceLook) {
      scheduleNews(wait, now);
    } else if (wait != null) {
      boolean untold =
          wait.told == null || wait.told.reason() != requireNonNull(wait.known).reason();
      schedule(wait, untold ? newsOf(wait) : followUps, now.plus(RETRY));
    }
  }

  private NavigableSet<Wait> newsOf(Wait wait) {
    return news.computeIfAbsent(wait.pod.namespace(), unused -> new TreeSet<>(BY_DUE));
  }

  private List<Wait> dueNews(Instant now, int most) {
    news.values().removeIf(Set::isEmpty);
    List<Wait> due = new ArrayList<>();
    for (String namespace : List.copyOf(news.keySet())) {
      NavigableSet<Wait> line = requireNonNull(news.get(namespace));
      if (due.size() < most && due.addAll(dueIn(line, now, most - due.size()).toList())) {
        news.remove(namespace);
        news.put(namespace, line);
      }
    }
    return due;
  }

  private void scheduleNews(Wait wait, Instant now) {
    schedule(wait, newsOf(wait), timeForNews(wait, now));
  }

  private static Instant timeForNews(Wait wait, Instant now) {
    return Collections.max(List.of(now.plus(WORTH_TELLING), wait.toldAt.plus(wait.pause)));
  }

  private void schedule(Wait wait, NavigableSet<Wait> line, Instant due) {
    newsOf(wait).remove(wait);
    followUps.remove(wait);
    wait.due = due;
    line.add(wait);
  }

  private static Stream<Wait> dueIn(NavigableSet<Wait> line, Instant now, int most) {
    return line.stream().takeWhile(wait -> !wait.due.isAfter(now)).limit(most);
  }
}
