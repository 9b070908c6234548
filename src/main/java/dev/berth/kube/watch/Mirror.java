package dev.berth.kube.watch;

import dev.berth.kube.loop.PlannerLoop;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListMeta;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.dsl.FilterWatchListDeletable;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Follows one kind of object: lists it page by page, then watches it, and lists again when the
 * watch cannot resume. It keeps only each object's translation, its fact, and reports a fact only
 * when it changes. It never gives up.
 *
 * <p>fabric8's informer is not used: it cannot say when its handlers have seen the first list, and
 * it keeps an object for each item.
 *
 * @param <T> the Kubernetes type
 * @param <F> the fact
 */
public final class Mirror<T extends HasMetadata, F> implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Mirror.class);

  private static final Duration FIRST_RETRY = Duration.ofMillis(250);
  private static final Duration LAST_RETRY = Duration.ofSeconds(4);

  /** How often it asks for a kind that the API server does not have. */
  private static final Duration ABSENT_RETRY = Duration.ofSeconds(30);

  private static final Duration SHORT_LIVED = Duration.ofSeconds(1);

  /** A live watch brings a bookmark each minute. A silent one may have lost its connection. */
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(2);

  /** How long the start waits for a kind that Berth can do without. */
  private static final Duration OPTIONAL_PATIENCE = Duration.ofSeconds(5);

  /** Called by one thread at a time. */
  public interface Listener<F> {
    /** An object came ({@code before} is null), changed, or went ({@code after} is null). */
    void changed(@Nullable F before, @Nullable F after);

    /** What it has been told is now a state that the cluster was in, and not part of a list. */
    default void whole() {}
  }

  private final String kind;
  private final FilterWatchListDeletable<T, ? extends KubernetesResourceList<T>, ?> source;
  private final Pages<T> pages;
  private final boolean custom;
  private final Function<T, F> translation;
  private final Listener<F> listener;
  private final CompletableFuture<Void> listed = new CompletableFuture<>();
  private final Thread thread;

  // Guarded by this.
  private final Map<String, F> facts = new HashMap<>();

  /** Where a watch can resume; null when only a list will do. */
  private volatile @Nullable String version;

  private volatile long heardAtNanos = System.nanoTime();
  private volatile boolean current;
  private volatile boolean closed;
  private @Nullable String trouble;
  private Consumer<Boolean> onCurrent = keepsUp -> {};
  private @Nullable IntConsumer onFailure;
  private @Nullable Serving serving;
  private boolean absent;

  /** A {@code custom} kind has no objects while its CRD is not installed. */
  public Mirror(
      String kind,
      FilterWatchListDeletable<T, ? extends KubernetesResourceList<T>, ?> source,
      boolean custom,
      Function<T, F> translation,
      Listener<F> listener) {
    this(kind, source, Pages.of(source), custom, translation, listener);
  }

  Mirror(
      String kind,
      FilterWatchListDeletable<T, ? extends KubernetesResourceList<T>, ?> source,
      Pages<T> pages,
      boolean custom,
      Function<T, F> translation,
      Listener<F> listener) {
    this.pages = pages;
    this.kind = kind;
    this.source = source;
    this.custom = custom;
    this.translation = translation;
    this.listener = listener;
    this.thread = new Thread(this::run, "berth-watch-" + kind);
    thread.setDaemon(true);
  }

  /** Tells the planner whenever this mirror falls behind or catches up. Call it before start. */
  public void reportTo(PlannerLoop loop) {
    onCurrent = keepsUp -> loop.submit(planner -> planner.setCurrent(kind, keepsUp));
  }

  /**
   * In place of {@link #reportTo}, for a kind whose failure must hold up nothing else.
   *
   * @param failed is given the HTTP status of each attempt that fails, or 0 if it has none
   */
  void makeOptional(IntConsumer failed, Runnable caughtUp) {
    onFailure = failed;
    onCurrent =
        keepsUp -> {
          if (keepsUp) {
            caughtUp.run();
          }
        };
  }

  /** A kind whose list is not found or is forbidden then has no objects, and holds up nothing. */
  void mayBeUnserved(Serving state) {
    serving = state;
  }

  /**
   * The result completes once the listener has been given the whole first list, or an optional kind
   * has failed or taken too long.
   */
  public CompletableFuture<Void> start() {
    if (onFailure == null) {
      thread.start();
      return listed;
    }
    // Until its first list, the kind is as unknown as one that fails.
    onFailure.accept(0);
    thread.start();
    return listed.completeOnTimeout(null, OPTIONAL_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
  }

  public String kind() {
    return kind;
  }

  public boolean isCurrent() {
    return current;
  }

  /** Whether the start no longer waits for it. */
  public boolean hasListed() {
    return listed.isDone();
  }

  /**
   * Time since the API server last answered about this kind. A quiet watch brings bookmarks or is
   * opened again, so only a failing one grows older than {@link #LONGEST_SILENCE}.
   */
  public Duration age() {
    return Duration.ofNanos(System.nanoTime() - heardAtNanos);
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
  }

  private void run() {
    Duration retry = FIRST_RETRY;
    try {
      while (!closed) {
        if (follow()) {
          retry = FIRST_RETRY;
        } else {
          Thread.sleep((absent ? ABSENT_RETRY : retry).toMillis());
          retry = Collections.min(List.of(retry.multipliedBy(2), LAST_RETRY));
        }
      }
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  /** Follows the kind until its watch ends, and says whether that watch was a sound one. */
  private boolean follow() throws InterruptedException {
    absent = false;
    try {
      if (version == null) {
        list();
      }
      return watch();
    } catch (RuntimeException failure) {
      int code = failure instanceof KubernetesClientException refusal ? refusal.getCode() : 0;
      if (custom && code == HttpURLConnection.HTTP_NOT_FOUND && version == null) {
        report(Logger.Level.INFO, "its CRD is not installed");
        retainOnly(Set.of());
        noteListed();
        return false;
      }
      if (serving != null && serving.isRefusedFor(code)) {
        if (version == null) {
          goWithout(serving, code, failure);
          return false;
        }
        // Only a list can tell.
        version = null;
      }
      setCurrent(false);
      if (code == HttpURLConnection.HTTP_NOT_FOUND || code == HttpURLConnection.HTTP_GONE) {
        version = null;
      } else if (onFailure != null) {
        onFailure.accept(code);
        listed.complete(null);
      }
      report(Logger.Level.WARN, describe(failure));
      return false;
    }
  }

  private void goWithout(Serving state, int code, RuntimeException failure) {
    absent = state.isAbsent(code);
    if (absent) {
      report(Logger.Level.INFO, "the API server does not have this kind");
    } else {
      report(Logger.Level.WARN, describe(failure));
    }
    state.set(false);
    retainOnly(Set.of());
    noteListed();
  }

  private void list() {
    Set<String> seen = new HashSet<>();
    ListMeta metadata;
    String next = null;
    CompletableFuture<Void> earlier = CompletableFuture.completedFuture(null);
    try {
      do {
        Pages.Page<T> page = pages.at(next);
        earlier.join();
        earlier =
            CompletableFuture.runAsync(
                () -> {
                  for (T object : page.items().get()) {
                    String key = key(object);
                    seen.add(key);
                    put(key, object);
                  }
                });
        metadata = page.metadata();
        next = metadata.getContinue();
      } while (next != null && !next.isEmpty());
    } finally {
      earlier.join();
    }
    retainOnly(seen);
    version = metadata.getResourceVersion();
    if (serving != null) {
      serving.set(true);
    }
    noteListed();
  }

  private void setCurrent(boolean keepsUp) {
    current = keepsUp;
    onCurrent.accept(keepsUp);
  }

  private void noteListed() {
    heardAtNanos = System.nanoTime();
    setCurrent(true);
    listed.complete(null);
  }

  private boolean watch() throws InterruptedException {
    Receiver receiver = new Receiver();
    long openedAtNanos = System.nanoTime();
    Watch watch =
        source.watch(
            new ListOptionsBuilder()
                .withResourceVersion(version)
                .withAllowWatchBookmarks(true)
                .build(),
            receiver);
    heardAtNanos = System.nanoTime();
    try {
      if (serving != null) {
        serving.set(true);
      }
      if (trouble != null) {
        LOG.infof("Watching %s", kind);
        trouble = null;
      }
      // A watch that resumes needs a moment to bring what was missed, or to say that it expired.
      if (!receiver.ended.await(SHORT_LIVED.toNanos(), TimeUnit.NANOSECONDS)) {
        setCurrent(true);
      }
      long patienceNanos;
      do {
        patienceNanos = heardAtNanos + LONGEST_SILENCE.toNanos() - System.nanoTime();
      } while (patienceNanos > 0 && !receiver.ended.await(patienceNanos, TimeUnit.NANOSECONDS));
    } finally {
      setCurrent(false);
      watch.close();
      receiver.retire();
    }
    boolean sound = System.nanoTime() - openedAtNanos > SHORT_LIVED.toNanos();
    if (!sound) {
      // Resuming at the same place could meet the same event, and end the same way.
      version = null;
    }
    return sound;
  }

  private synchronized void put(String key, T object) {
    F fact;
    try {
      fact = translation.apply(object);
    } catch (RuntimeException unreadable) {
      LOG.errorf(unreadable, "Skipped this version of %s %s, which Berth cannot read", kind, key);
      return;
    }
    F before = facts.get(key);
    if (!fact.equals(before)) {
      facts.put(key, fact);
      listener.changed(before, fact);
    }
  }

  private synchronized void remove(String key) {
    F before = facts.remove(key);
    if (before != null) {
      listener.changed(before, null);
    }
  }

  private synchronized void retainOnly(Set<String> keys) {
    facts.keySet().stream().filter(key -> !keys.contains(key)).toList().forEach(this::remove);
    listener.whole();
  }

  private static String key(HasMetadata object) {
    ObjectMeta metadata = object.getMetadata();
    return metadata.getNamespace() == null
        ? metadata.getName()
        : metadata.getNamespace() + "/" + metadata.getName();
  }

  private void report(Logger.Level level, String cause) {
    if (!closed && !cause.equals(trouble)) {
      LOG.logf(level, "Cannot watch %s, and will keep trying: %s", kind, cause);
    }
    trouble = cause;
  }

  private static String describe(Throwable failure) {
    if (failure instanceof KubernetesClientException refusal
        && refusal.getStatus() != null
        && refusal.getStatus().getMessage() != null) {
      return refusal.getStatus().getMessage();
    }
    return failure.getCause() == null ? failure.toString() : describe(failure.getCause());
  }

  private final class Receiver implements Watcher<T> {
    private final CountDownLatch ended = new CountDownLatch(1);

    // Guarded by the mirror.
    private boolean retired;

    /** Events that are still on their way must not overtake those of the next list or watch. */
    void retire() {
      synchronized (Mirror.this) {
        retired = true;
      }
    }

    @Override
    public void eventReceived(Watcher.Action action, T object) {
      synchronized (Mirror.this) {
        if (retired) {
          return;
        }
        if (action == Watcher.Action.DELETED) {
          remove(key(object));
        } else if (action == Watcher.Action.ADDED || action == Watcher.Action.MODIFIED) {
          put(key(object), object);
        }
        listener.whole();
        version = object.getMetadata().getResourceVersion();
        heardAtNanos = System.nanoTime();
      }
    }

    @Override
    public void onClose(WatcherException cause) {
      synchronized (Mirror.this) {
        if (!retired && cause.isHttpGone()) {
          LOG.infof("The watch of %s has expired, so they are listed again", kind);
          version = null;
        }
      }
      ended.countDown();
    }

    @Override
    public void onClose() {
      ended.countDown();
    }
  }
}
