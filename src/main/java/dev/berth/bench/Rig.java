package dev.berth.bench;

import dev.berth.sandbox.BerthLaunch;
import dev.berth.sandbox.Component;
import dev.berth.sandbox.Polling;
import dev.berth.sandbox.Sandbox;
import dev.berth.sandbox.ShippedWebhook;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The control plane, Berth and two schedulers. A scheduler is stopped while it is not measured.
 * Berth is only paused, which keeps its code compiled.
 */
final class Rig {
  private static final Duration QUIET_SPELL = Duration.ofMillis(500);
  private static final double QUIET_CORES = 0.25;
  private static final Pattern API_WRITES =
      Pattern.compile(
          "(?m)^apiserver_request_total\\{.*resource=\"(?:pods|events|resourceclaims)\".*verb=\"(?:POST|PUT|PATCH|APPLY|DELETE)\".*} (\\S+)$");
  private static final Pattern BERTH_WRITES =
      Pattern.compile("(?m)^berth_api_writes_total\\{.*} (\\S+)$");

  /** Running totals. */
  record Counters(Map<String, Duration> cpu, double writes, double berthWrites) {}

  private final Sandbox sandbox;
  private final Component berth;
  private final Component berthScheduler;
  private final Component stockScheduler;
  private final @Nullable ShippedWebhook webhook;
  private boolean usesBerth;

  Rig(Sandbox sandbox, boolean bare) {
    this.sandbox = sandbox;
    if (bare) {
      sandbox.stopKubeletAndControllers();
    }
    webhook = bare ? null : new ShippedWebhook(sandbox);
    // The collector and the inlining are the image's, and the heap what the chart's limit gives.
    BerthLaunch launch =
        BerthLaunch.onFreePorts()
            .withJavaOptions(
                "-XX:+UseG1GC",
                "-XX:FreqInlineSize=100",
                "-XX:MaxInlineLevel=8",
                "-XX:InlineSmallCode=1000",
                "-Xmx716m")
            .withEnvironment(webhook == null ? Map.of() : webhook.environment());
    berth = sandbox.startBerth(launch);
    berthScheduler = sandbox.startScheduler(launch);
    stockScheduler = sandbox.startStockScheduler();
  }

  void use(Contender contender) {
    boolean switches = usesBerth != contender.usesBerth();
    usesBerth = contender.usesBerth();
    (usesBerth ? stockScheduler : berthScheduler).kill();
    berth.resume();
    if (webhook != null && switches) {
      if (usesBerth) {
        webhook.install();
      } else {
        webhook.remove();
      }
    }
    if (!usesBerth) {
      berth.pause();
    }
    scheduler().start();
  }

  Component scheduler() {
    return usesBerth ? berthScheduler : stockScheduler;
  }

  Counters counters() {
    return new Counters(
        cpu(), sum(API_WRITES, sandbox.apiServer()), usesBerth ? sum(BERTH_WRITES, berth) : 0);
  }

  Map<String, Duration> cpu() {
    Map<String, Duration> cpu = new LinkedHashMap<>();
    cpu.put("kube-scheduler", scheduler().cpuTime());
    cpu.put("berth", berth.cpuTime());
    cpu.put("kube-apiserver", sandbox.apiServer().cpuTime());
    cpu.put("etcd", sandbox.components().get(0).cpuTime());
    return cpu;
  }

  /** Waits until the processes have done what is left of earlier work, if they ever have. */
  void settle() {
    Polling.until(
        new BooleanSupplier() {
          private long sinceNanos = System.nanoTime();
          private long usedNanos = totalCpuNanos();

          @Override
          public boolean getAsBoolean() {
            long spell = System.nanoTime() - sinceNanos;
            if (spell < QUIET_SPELL.toNanos()) {
              return false;
            }
            long used = totalCpuNanos() - usedNanos;
            sinceNanos += spell;
            usedNanos += used;
            return used < QUIET_CORES * (double) spell;
          }
        });
  }

  private long totalCpuNanos() {
    return cpu().values().stream().mapToLong(Duration::toNanos).sum();
  }

  private double sum(Pattern series, Component component) {
    return series
        .matcher(sandbox.get(component.url("/metrics")))
        .results()
        .mapToDouble(found -> Double.parseDouble(found.group(1)))
        .sum();
  }
}
