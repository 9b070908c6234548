package dev.berth.bench;

import static java.util.Objects.requireNonNullElse;

import dev.berth.sandbox.Polling;
import dev.berth.sandbox.Requests;
import dev.berth.sandbox.SandboxException;
import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.ListOptions;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Makes the benchmark's own writes, several at a time, and counts those to pods. */
final class Writer implements AutoCloseable {
  private static final int AT_ONCE = 8;
  private static final int SPELLS = 10;

  /** One write. */
  interface Step<T> {
    void write(T item) throws IOException;
  }

  private final KubernetesClient client;
  private final Requests requests;
  private final ExecutorService pool = Executors.newFixedThreadPool(AT_ONCE);
  private final AtomicLong writes = new AtomicLong();

  Writer(KubernetesClient client) {
    this.client = client;
    requests = new Requests(client);
  }

  long writes() {
    return writes.get();
  }

  void create(String path, Object object) throws IOException {
    requests.create(path, object);
  }

  void createPod(String namespace, Pod pod) throws IOException {
    create(podsOf(namespace), pod);
    writes.incrementAndGet();
  }

  void createJob(String namespace, Job job) throws IOException {
    create("apis/batch/v1/namespaces/" + namespace + "/jobs", job);
  }

  void patchPod(String namespace, String name, Object patch) throws IOException {
    requests.patch(podsOf(namespace) + "/" + name, patch);
    writes.incrementAndGet();
  }

  void awaitPods(String namespace, int count) {
    ListOptions one = new ListOptionsBuilder().withLimit(1L).build();
    await(
        "all come",
        namespace,
        () ->
            1
                    + requireNonNullElse(
                        client
                            .pods()
                            .inNamespace(namespace)
                            .list(one)
                            .getMetadata()
                            .getRemainingItemCount(),
                        0L)
                >= count);
  }

  void awaitRunning(String namespace, int count) {
    await(
        "run",
        namespace,
        () ->
            client
                    .pods()
                    .inNamespace(namespace)
                    .withField("status.phase", "Running")
                    .list()
                    .getItems()
                    .size()
                >= count);
  }

  /** Thousands of pods take longer than one spell of polling. */
  private static void await(String verb, String namespace, BooleanSupplier done) {
    if (IntStream.range(0, SPELLS).noneMatch(spell -> Polling.until(done))) {
      throw new SandboxException("the pods of namespace " + namespace + " do not " + verb);
    }
  }

  /** Removes the namespace's Jobs and pods, and returns once they are gone. */
  void empty(String namespace) {
    client
        .batch()
        .v1()
        .jobs()
        .inNamespace(namespace)
        .withPropagationPolicy(DeletionPropagation.BACKGROUND)
        .delete();
    // A Job that is going may still create a pod, and its pods stay until they lose their
    // finalizer.
    ListOptions one = new ListOptionsBuilder().withLimit(1L).build();
    client.pods().inNamespace(namespace).withGracePeriod(0).delete();
    await(
        "go", namespace, () -> client.pods().inNamespace(namespace).list(one).getItems().isEmpty());
  }

  void delete(String path) throws IOException {
    requests.delete(path, Map.of("gracePeriodSeconds", 0));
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
