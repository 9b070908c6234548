/** Filter, preempt, and the other dealings with kube-scheduler. */
@NullMarked
package dev.berth.core.verbs;

import org.jspecify.annotations.NullMarked;
