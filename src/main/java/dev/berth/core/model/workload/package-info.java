/**
 * Which workload a pod belongs to and what it asks of Berth, read from its keys and its framework.
 */
@NullMarked
package dev.berth.core.model.workload;

import org.jspecify.annotations.NullMarked;
