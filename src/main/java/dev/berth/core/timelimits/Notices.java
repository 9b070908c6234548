package dev.berth.core.timelimits;

import dev.berth.core.action.Action;
import dev.berth.core.action.Outbox;
import dev.berth.core.decision.Reason;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.disruption.TimeNotice;
import dev.berth.core.pacing.Pace;
import dev.berth.core.pacing.PendingWrites;
import dev.berth.core.pacing.Timers;
import dev.berth.core.report.Reporter;
import dev.berth.core.state.graph.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps each pod's notice of its time limit equal to the one that it should have. */
final class Notices {
  private static final Pace PACE = new Pace(Duration.ofSeconds(2), Duration.ofSeconds(8));

  private final Reporter reporter;
  private final PendingWrites<Pod, Action.TellTime> writes;
  // The pods that have a notice, or may be about to.
  private final Set<Pod> told = new LinkedHashSet<>();

  Notices(Timers timers, Outbox outbox, Reporter reporter, Consumer<Instant> wake) {
    this.reporter = reporter;
    writes = new PendingWrites<>(timers, PACE, outbox::act, (pod, time) -> wake.accept(time));
  }

  /** An Event follows the watch, so it says only what has come true, and once. */
  void seen(Pod pod, PodStatus before) {
    TimeNotice notice = pod.status().timeNotice();
    told.add(pod);
    if (isEnding(pod)) {
      // Its own write has shown, or this is a standby and the leader has decided otherwise.
      writes.forget(pod);
    }
    if (before.node() == null || !pod.isCharged()) {
      return;
    }
    if (notice == null) {
      reporter.warn(pod, Reason.TIME_LIMIT_LIFTED, "The end that it was warned of is called off");
    } else if (notice.hasEnded()) {
      reporter.warn(pod, Reason.TIME_LIMIT_REACHED, notice.message());
    } else {
      reporter.warn(pod, Reason.TIME_LIMIT_NEAR, notice.message());
    }
  }

  /** An end is never taken back once it is sent, since it may have landed. */
  void withdrawExcept(Set<Pod> warned) {
    for (Pod pod : List.copyOf(told)) {
      if (!pod.isStaying()) {
        forget(pod);
      } else if (isEnding(pod)) {
        write(pod, of(pod));
      } else if (!warned.contains(pod)) {
        write(pod, null);
      }
    }
  }

  /** The notice that is on its way to the pod, else the one that it has. */
  @Nullable TimeNotice of(Pod pod) {
    PendingWrites.Sent<Action.TellTime> last = writes.last(pod);
    TimeNotice sent = last == null ? null : last.write().notice();
    // A warning that has not shown in time is given afresh, so that it is whole.
    boolean stands = last != null && (!writes.isDue(pod) || (sent != null && sent.hasEnded()));
    return stands ? sent : pod.status().timeNotice();
  }

  /** Whether a write is on its way that ends the pod. */
  boolean isEnding(Pod pod) {
    TimeNotice notice = of(pod);
    return notice != null && notice.hasEnded();
  }

  /** Returns whether the watch shows that notice, and no other write can follow it. */
  boolean write(Pod pod, @Nullable TimeNotice notice) {
    if (Objects.equals(pod.status().timeNotice(), notice) && Objects.equals(of(pod), notice)) {
      writes.forget(pod);
      if (notice == null) {
        told.remove(pod);
      }
      return true;
    }
    told.add(pod);
    writes.sendIfDue(pod, new Action.TellTime(pod.ref(), notice));
    return false;
  }

  void forget(Pod pod) {
    told.remove(pod);
    writes.forget(pod);
  }
}
