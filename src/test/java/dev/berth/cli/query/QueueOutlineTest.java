package dev.berth.cli.query;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.web.wire.QueueItem;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class QueueOutlineTest {
  @Test
  void eachQueueFollowsItsParentAndOneWhoseParentIsNotListedStandsAtTheTop() {
    List<QueueItem> queues =
        Stream.of(
                Map.of("name", "alone", "parent", "elsewhere"),
                Map.of("name", "company"),
                Map.of("name", "default"),
                Map.of("name", "lab", "parent", "ml"),
                Map.of("name", "ml", "parent", "company"))
            .map(fields -> new ObjectMapper().convertValue(fields, QueueItem.class))
            .toList();

    QueueOutline outline = new QueueOutline(queues);

    assertThat(outline.rows().stream().map(outline::indentedName))
        .containsExactly("alone", "company", "  ml", "    lab", "default");
  }
}
