package dev.berth.web.routes;

import dev.berth.core.decision.Advice;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Why;
import dev.berth.core.model.PodRef;
import dev.berth.core.remedy.RemedySearch;
import dev.berth.kube.remedy.RemedyChecks;
import dev.berth.web.api.Reader;
import dev.berth.web.copies.CpuLimit;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Checks the remedy of one {@code why} at a time, and keeps what was costly to find. */
@Singleton
final class WhyRemedies {
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);

  /** The console asks again and again, which must not keep a core busy. */
  private static final int KEPT_FOR_EACH_SPENT = 10;

  private record Question(PodRef pod, String summary) {}

  private record Kept(Advice advice, long untilNanos) {}

  private final Reader reader;
  private final Semaphore turn = new Semaphore(1, true);
  private final Map<Question, Kept> kept = new ConcurrentHashMap<>();

  WhyRemedies(Reader reader) {
    this.reader = reader;
  }

  Advice of(Why why) {
    Advice hint = Advice.unchecked(why.remedy());
    PodRef pod = why.waitingPod();
    Reason reason = why.reason();
    if (pod == null || reason == null || !RemedySearch.canPlay(reason)) {
      return hint;
    }
    Question question = new Question(pod, why.summary());
    kept.values().removeIf(it -> it.untilNanos() - System.nanoTime() < 0);
    Kept known = kept.get(question);
    if (known != null) {
      return known.advice();
    }
    if (!takeTurn()) {
      return hint;
    }
    try {
      long start = System.nanoTime();
      BooleanSupplier outOfTime = new CpuLimit();
      Advice advice =
          reader
              .read(RemedyChecks::copy)
              .flatMap(copy -> RemedyChecks.check(copy, pod, hint.text(), outOfTime))
              .orElse(hint);
      long spent = System.nanoTime() - start;

      if (spent > LONGEST_WAIT.toNanos() / 2) {
        kept.put(question, new Kept(advice, start + spent * KEPT_FOR_EACH_SPENT));
      }
      return advice;
    } finally {
      turn.release();
    }
  }

  private boolean takeTurn() {
    try {
      return turn.tryAcquire(LONGEST_WAIT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
