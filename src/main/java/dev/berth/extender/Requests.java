package dev.berth.extender;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.berth.core.model.PodInfo;
import dev.berth.core.verbs.NodeVictims;
import dev.berth.extender.Wire.NodesRequest;
import dev.berth.extender.Wire.PreemptRequest;
import dev.berth.extender.Wire.Victims;
import dev.berth.kube.translate.PodTranslator;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decodes and checks the requests of the verbs. */
final class Requests {
  private static final ObjectMapper JSON =
      JsonMapper.builder().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES).build();

  /**
   * The pod of filter or prioritize, and its nodes. {@code wholeNodes} lines up with {@code nodes}.
   */
  record Offer(PodInfo pod, List<String> nodes, @Nullable List<JsonNode> wholeNodes) {}

  /** The pod of preempt, and whom kube-scheduler would delete for it on each node. */
  record Proposal(PodInfo pod, List<NodeVictims> candidates) {}

  private final PodTranslator pods;

  Requests(PodTranslator pods) {
    this.pods = pods;
  }

  Offer offer(byte[] body) throws MalformedRequest {
    NodesRequest request = decode(body, NodesRequest.class);
    PodInfo pod = pod(request.pod());
    List<String> names = new ArrayList<>();
    if (request.nodeNames() != null) {
      for (String name : request.nodeNames()) {
        names.add(required(name, "a name in NodeNames"));
      }
      return new Offer(pod, names, null);
    }
    if (request.nodes() == null) {
      throw new MalformedRequest("it has neither NodeNames nor Nodes");
    }
    List<JsonNode> items = requireNonNullElse(request.nodes().items(), List.of());
    for (JsonNode node : items) {
      names.add(required(node.at("/metadata/name").textValue(), "the name of a node in Nodes"));
    }
    return new Offer(pod, names, items);
  }

  Proposal proposal(byte[] body) throws MalformedRequest {
    PreemptRequest request = decode(body, PreemptRequest.class);
    PodInfo pod = pod(request.pod());
    boolean meta = request.metaVictims() != null;
    Map<String, @Nullable Victims> byNode = meta ? request.metaVictims() : request.victims();
    if (byNode == null) {
      throw new MalformedRequest("it has neither NodeNameToMetaVictims nor NodeNameToVictims");
    }
    List<NodeVictims> candidates = new ArrayList<>();
    for (String node : byNode.keySet()) {
      Victims victims = requireNonNullElse(byNode.get(node), new Victims(null, 0));
      List<String> uids = new ArrayList<>();
      for (JsonNode victim : requireNonNullElse(victims.pods(), List.<JsonNode>of())) {
        uids.add(
            required(
                victim.at(meta ? "/UID" : "/metadata/uid").textValue(),
                "the UID of a victim on " + node));
      }
      candidates.add(new NodeVictims(node, uids, victims.budgetViolations()));
    }
    return new Proposal(pod, candidates);
  }

  private PodInfo pod(@Nullable Pod pod) throws MalformedRequest {
    if (pod == null) {
      throw new MalformedRequest("Pod is missing");
    }
    ObjectMeta metadata = Objects.requireNonNullElseGet(pod.getMetadata(), ObjectMeta::new);
    required(metadata.getName(), "Pod.metadata.name");
    required(metadata.getNamespace(), "Pod.metadata.namespace");
    required(metadata.getUid(), "Pod.metadata.uid");
    if (pod.getSpec() == null) {
      throw new MalformedRequest("Pod.spec is missing");
    }
    try {
      return pods.translate(pod);
    } catch (RuntimeException invalid) {
      throw new MalformedRequest(
          "Pod is not a valid pod: "
              + requireNonNullElse(invalid.getMessage(), "a required field is missing"));
    }
  }

  private static String required(@Nullable String text, String what) throws MalformedRequest {
    if (text == null || text.isEmpty()) {
      throw new MalformedRequest(what + " is missing");
    }
    return text;
  }

  private static <T> T decode(byte[] body, Class<T> type) throws MalformedRequest {
    try (JsonParser parser = new RequestLimits(JSON.createParser(body))) {
      T request = JSON.readValue(parser, type);
      if (request != null && parser.nextToken() == null) {
        return request;
      }
    } catch (JsonMappingException wrongShape) {
      if (wrongShape.getCause() instanceof IOException syntax) {
        throw unreadable(syntax);
      }
      if (!wrongShape.getPath().isEmpty()) {
        throw new MalformedRequest(
            wrongShape.getPath().stream()
                .map(
                    step ->
                        requireNonNullElse(step.getFieldName(), Integer.toString(step.getIndex())))
                .collect(Collectors.joining(".", "", " has a value of the wrong type")));
      }
    } catch (IOException syntax) {
      throw unreadable(syntax);
    }
    throw new MalformedRequest("the body must be one JSON object");
  }

  private static MalformedRequest unreadable(IOException syntax) {
    if (syntax instanceof RequestLimits.Exceeded limit) {
      return new MalformedRequest(String.valueOf(limit.getMessage()));
    }
    String cause =
        syntax instanceof JsonProcessingException json
            ? json.getOriginalMessage()
            : syntax.getMessage();
    return new MalformedRequest("the body is not JSON: " + cause);
  }
}
