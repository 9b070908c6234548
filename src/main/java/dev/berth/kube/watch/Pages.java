package dev.berth.kube.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListMeta;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Listable;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lists one kind of object, a page at a time. */
interface Pages<T> {
  long SIZE = 500;

  /** {@code items} may be slow, and is called on another thread. */
  record Page<T>(ListMeta metadata, Supplier<List<T>> items) {}

  /** The first page for null, else the one that this token continues with. */
  Page<T> at(@Nullable String token);

  static <T extends HasMetadata> Pages<T> of(Listable<? extends KubernetesResourceList<T>> source) {
    return token -> {
      KubernetesResourceList<T> list =
          source.list(new ListOptionsBuilder().withLimit(SIZE).withContinue(token).build());
      return new Page<>(list.getMetadata(), list::getItems);
    };
  }

  /** Pods can be a gigabyte of text, so a page is parsed while the API server makes the next. */
  static Pages<Pod> ofPods(KubernetesClient client) {
    ObjectReader metadata = new ObjectMapper().readerFor(ListMeta.class).at("/metadata");
    return token -> {
      String text =
          requireNonNull(
              client.raw(
                  "/api/v1/pods?limit="
                      + SIZE
                      + (token == null ? "" : "&continue=" + URLEncoder.encode(token, UTF_8))),
              "the API server serves no pods");
      try {
        return new Page<>(
            metadata.readValue(text),
            () -> client.getKubernetesSerialization().unmarshal(text, PodList.class).getItems());
      } catch (JsonProcessingException garbled) {
        throw new UncheckedIOException(garbled);
      }
    };
  }
}
