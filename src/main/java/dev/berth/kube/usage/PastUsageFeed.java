package dev.berth.kube.usage;

import dev.berth.core.history.PastUsage;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.usage.UsageSource;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jboss.logging.Logger;

/**
 * Hands a planner the past once a period. It does so under every order, so that a change to
 * History, or a what-if of one, finds it there. One thread calls it.
 */
public final class PastUsageFeed {
  private static final Logger LOG = Logger.getLogger(PastUsageFeed.class);
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(30);

  /** By then a new leader has counted the time without one, which may lie hours back. */
  private static final Duration AFTER_START = Duration.ofSeconds(30);

  private final UsageSource source;
  private final InstantSource clock;
  private final Consumer<PastUsage> planner;
  private final CompletableFuture<Boolean> tried = new CompletableFuture<>();
  private PastUsage gathered = PastUsage.NONE;
  private Instant readAt = Instant.MIN;
  private Instant dueAt = Instant.MIN;
  private boolean failing;

  public PastUsageFeed(UsageSource source, InstantSource clock, Consumer<PastUsage> planner) {
    this.source = source;
    this.clock = clock;
    this.planner = planner;
  }

  /**
   * What a first pass waits for: under History, until the first reading is handed over or has
   * failed. That takes seconds in a large cluster, and no other order needs it.
   */
  public CompletableFuture<?> readyFor(Policy.Order order) {
    return order == Policy.Order.HISTORY ? tried : CompletableFuture.completedFuture(true);
  }

  public void feedIfDue() {
    Instant now = clock.instant();
    if (now.isBefore(dueAt) && !now.isBefore(readAt)) {
      return;
    }
    readAt = now;
    dueAt = now.plus(AFTER_FAILURE);
    try {
      PastUsage past = gathered.advancedTo(now, source);
      planner.accept(past);
      gathered = tried.isDone() ? past : PastUsage.NONE;
      dueAt = tried.isDone() ? past.nextAt() : now.plus(AFTER_START);
      failing = false;
    } catch (UsageSource.Unavailable failure) {
      if (!failing) {
        LOG.warnf(
            "The credits for the order History stay as they were, since %s", failure.getMessage());
      }
      failing = true;
    } finally {
      tried.complete(true);
    }
  }
}
