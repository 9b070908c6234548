package dev.berth.sandbox;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.DiscardPolicy;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Stands in for the kubelet of every node. A bound pod becomes Running and Ready at once. A deleted
 * one goes as a real one does: it exits, turns Failed or Succeeded, and only then is removed. One
 * that is past its {@code activeDeadlineSeconds} exits in the same way, turns Failed, and stays.
 */
public final class Kubelet {
  /** Annotation: the pod succeeds after this long, such as {@code 30s}. By default it runs on. */
  public static final String RUN_FOR = "sandbox.berth.dev/run-for";

  /**
   * Annotation: a deleted pod exits after this long, or when its grace period ends. By default it
   * exits at once. With {@link #NEVER} it is stuck, as on a node that has lost its network.
   */
  public static final String STOP_AFTER = "sandbox.berth.dev/stop-after";

  /** Annotation: the exit code of a deleted pod that stops in time. By default it is 143. */
  public static final String STOP_CODE = "sandbox.berth.dev/stop-code";

  /** Label: with the value {@code true}, the node is dead. See {@link #watchForDeadNodes}. */
  public static final String DEAD = "sandbox.berth.dev/dead";

  public static final String NEVER = "never";

  private static final Logger LOG = Logger.getLogger(Kubelet.class.getName());
  private static final int THREADS = 8;
  private static final Duration RETRY = Duration.ofMillis(500);

  private final KubernetesClient client;
  private final Requests requests;
  private final Map<String, PodWorker> workersByUid = new ConcurrentHashMap<>();
  private final ScheduledThreadPoolExecutor executor =
      new ScheduledThreadPoolExecutor(THREADS, Kubelet::daemon, new DiscardPolicy());
  private final SharedIndexInformer<Pod> boundPods;
  private final SharedIndexInformer<Node> deadNodes;

  Kubelet(KubernetesClient client) {
    this.client = client;
    requests = new Requests(client);
    boundPods =
        client.pods().inAnyNamespace().withoutField("spec.nodeName", "").runnableInformer(0);
    deadNodes = client.nodes().withLabel(DEAD, "true").runnableInformer(0);
  }

  /** Makes a bound pod succeed now. */
  public void finish(Pod pod) {
    exit(pod, 0);
  }

  /** Makes a bound pod fail now. */
  public void fail(Pod pod) {
    exit(pod, 1);
  }

  /** Cuts a node off: its pods report nothing more, and never go. */
  public void disconnect(String node) {
    podsOn(node).forEach(pod -> workerOf(pod).setConnected(false));
    NodeHealth.markUnreachable(client, node);
  }

  /** From now on, a node is cut off for as long as it has the label {@link #DEAD}. */
  public void watchForDeadNodes() {
    deadNodes
        .addEventHandler(
            new ResourceEventHandler<>() {
              @Override
              public void onAdd(Node node) {
                disconnect(node.getMetadata().getName());
              }

              @Override
              public void onUpdate(Node before, Node node) {}

              @Override
              public void onDelete(Node node, boolean finalStateUnknown) {
                reconnect(node.getMetadata().getName());
              }
            })
        .run();
  }

  private void reconnect(String node) {
    if (client.nodes().withName(node).get() == null) {
      return;
    }
    NodeHealth.markReady(client, node);
    for (Pod pod : podsOn(node)) {
      workerOf(pod).setConnected(true);
      advanceAfter(pod.getMetadata().getUid(), Duration.ZERO);
    }
  }

  private List<Pod> podsOn(String node) {
    return client.pods().inAnyNamespace().withField("spec.nodeName", node).list().getItems();
  }

  void start() {
    boundPods.exceptionHandler((started, failure) -> true).addEventHandler(new Watcher()).run();
  }

  void stop() {
    boundPods.stop();
    deadNodes.stop();
    executor.shutdownNow();
  }

  private void exit(Pod pod, int exitCode) {
    String name = pod.getMetadata().getName();
    if (pod.getSpec().getNodeName() == null) {
      throw new SandboxException("pod " + name + " is not bound to a node");
    }
    try {
      workerOf(pod).exit(exitCode, Instant.now());
    } catch (IOException e) {
      throw new SandboxException("cannot end pod " + name, e);
    }
  }

  private PodWorker workerOf(Pod pod) {
    return workersByUid.computeIfAbsent(
        pod.getMetadata().getUid(), uid -> new PodWorker(requests, pod));
  }

  private void advanceAfter(String uid, Duration delay) {
    // Rounded up, or the worker would wake just too early.
    long millis = delay.isZero() ? 0 : MILLISECONDS.convert(delay.plusMillis(1));
    var unused = executor.schedule(() -> advance(uid), millis, MILLISECONDS);
  }

  private void advance(String uid) {
    PodWorker worker = workersByUid.get(uid);
    if (worker == null) {
      return;
    }
    try {
      worker
          .advance(Instant.now())
          .ifPresent(next -> advanceAfter(uid, Duration.between(Instant.now(), next)));
    } catch (IOException apiServerIsAway) {
      LOG.log(Level.FINE, "The stand-in kubelet will try again", apiServerIsAway);
      advanceAfter(uid, RETRY);
    } catch (RuntimeException e) {
      if (!executor.isShutdown()) {
        LOG.log(Level.WARNING, "The stand-in kubelet gave up on pod " + uid, e);
      }
    }
  }

  private static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "sandbox-kubelet");
    thread.setDaemon(true);
    return thread;
  }

  private final class Watcher implements ResourceEventHandler<Pod> {
    @Override
    public void onAdd(Pod pod) {
      workerOf(pod).observe(pod);
      advanceAfter(pod.getMetadata().getUid(), Duration.ZERO);
    }

    @Override
    public void onUpdate(Pod before, Pod pod) {
      // After a new list, a pod that was recreated under its old name looks like an update.
      if (!before.getMetadata().getUid().equals(pod.getMetadata().getUid())) {
        onDelete(before, true);
      }
      onAdd(pod);
    }

    @Override
    public void onDelete(Pod pod, boolean finalStateUnknown) {
      workersByUid.remove(pod.getMetadata().getUid());
    }
  }
}
