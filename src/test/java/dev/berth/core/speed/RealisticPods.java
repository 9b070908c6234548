package dev.berth.core.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;

/** Running pods of indexed Jobs as a cluster has them, so that no two have the same labels. */
public final class RealisticPods {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String TEMPLATE = read();
  private static final Pattern KEY = Pattern.compile("\\$([a-z]+)");

  private RealisticPods() {}

  public static String json(String namespace, String job, int index, String node, Instant time) {
    String name = job + "-" + index;
    Map<String, String> values =
        Map.of(
            "namespace",
            namespace,
            "job",
            job,
            "index",
            Integer.toString(index),
            "name",
            name,
            "uid",
            uidOf(name),
            "owner",
            uidOf(job),
            "node",
            node,
            "time",
            time.toString(),
            "cpu",
            1_000 + Math.floorMod(job.hashCode(), 500) + "m");
    return KEY.matcher(TEMPLATE).replaceAll(key -> values.get(key.group(1)));
  }

  public static Pod running(String namespace, String job, int index, String node, Instant time) {
    try {
      return JSON.readValue(json(namespace, job, index, node, time), Pod.class);
    } catch (IOException invalid) {
      throw new UncheckedIOException(invalid);
    }
  }

  /** As kube-scheduler sends it. */
  public static Pod waiting(String namespace, String job) {
    Pod pod = running(namespace, job, 0, "", Instant.EPOCH);
    pod.getMetadata().setManagedFields(List.of());
    pod.setStatus(null);
    return pod;
  }

  public static String uidOf(String name) {
    return UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString();
  }

  private static String read() {
    try (InputStream file = RealisticPods.class.getResourceAsStream("/realistic-pod.json")) {
      return JSON.readTree(file).toString();
    } catch (IOException missing) {
      throw new UncheckedIOException(missing);
    }
  }
}
