package dev.berth.bench;

import dev.berth.sandbox.Requests;
import dev.berth.sandbox.SandboxException;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;

/** Makes the benchmark's own writes, several at a time, and counts them. */
final class Writer implements AutoCloseable {
  private static final int AT_ONCE = 8;

  /** One write. */
  interface Step<T> {
    void write(T item) throws IOException;
  }

  private final Requests requests;
  private final ExecutorService pool = Executors.newFixedThreadPool(AT_ONCE);
  private final AtomicLong writes = new AtomicLong();

  Writer(KubernetesClient client) {
    requests = new Requests(client);
  }

  long writes() {
    return writes.get();
  }

  void create(String path, Object object) throws IOException {
    requests.create(path, object);
    writes.incrementAndGet();
  }

  void createPod(String namespace, Pod pod) throws IOException {
    create(podsOf(namespace), pod);
  }

  void patchPod(String namespace, String name, Object patch) throws IOException {
    requests.patch(podsOf(namespace) + "/" + name, patch);
    writes.incrementAndGet();
  }

  void deletePods(String namespace, List<Pod> pods) {
    each(pods, pod -> delete(podsOf(namespace) + "/" + pod.getMetadata().getName()));
  }

  void delete(String path) throws IOException {
    requests.delete(path, Map.of("gracePeriodSeconds", 0));
    writes.incrementAndGet();
  }

  /** Roughly in order. */
  <T> void each(List<T> items, Step<T> step) {
    List<Future<T>> all =
        items.stream()
            .map(
                item ->
                    pool.submit(
                        () -> {
                          step.write(item);
                          return item;
                        }))
            .toList();
    try {
      for (Future<T> written : all) {
        written.get();
      }
    } catch (ExecutionException e) {
      throw new SandboxException("the API server refused a write", e);
    } catch (InterruptedException e) {
      throw SandboxException.interrupted(e);
    }
  }

  private static String podsOf(String namespace) {
    return "api/v1/namespaces/" + namespace + "/pods";
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}
