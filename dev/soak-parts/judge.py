"""Judges a soak from Slurm's records, the cards' state, and the ledger that jobs, scripts and reboots write.

Of Gresdeck it knows only what its commands printed.
"""
import collections
import re
import time
from types import SimpleNamespace

from lab import MIG_NODE, NODES, SPARE_NODE, SPARE_PARTITION

# Slurm has no conditional update, so a change between Gresdeck's last look and its command cannot be seen.
BLIND_SECONDS = 5
FOREVER = float("inf")


def fault(at, node, text):
    return SimpleNamespace(at=at, node=node, text=text)


class Judge:
    def __init__(self, lab, unsettled):
        self.lab, self.unsettled = lab, unsettled
        self.commands = lab.noted("command")
        self.end = lab.noted("end")[0].at
        self.ledger = [SimpleNamespace(at=float(at), kind=kind, node=node, text=text)
                       for at, kind, node, text in map(str.split, lab.on("head", "cat /run/soak/ledger").splitlines())]
        self.samples = collections.defaultdict(list)
        for line in lab.on("head", "cat /run/soak/samples").splitlines():
            if line.count("|") >= 4:
                asked, at, node, state, reason = (field.strip() for field in line.split("|", 4))
                self.samples[node].append(SimpleNamespace(
                    asked=float(asked), at=float(at), state=state, reason=reason, is_out=bool(re.search("drain|down|fail|inval|reboot", state))))
        self.jobs = [line.split("|") for line in lab.on("head", "SLURM_TIME_FORMAT=%s squeue -h -t all -o '%A|%T|%N|%S|%e'").splitlines()]

    def faults(self):
        checks = [self.soak_ran, self.jobs_ended_only_as_reviewed, self.no_job_met_work, self.failed_nodes_stayed_out, self.drains_were_kept,
                  self.only_named_cards_changed, self.only_named_lines_changed, self.returns_followed_the_work, self.limits_were_kept,
                  self.only_named_limits_changed, self.done_was_true, self.cards_match_slurm, self.files_match_slurm, self.everything_ended]
        return sorted((found for check in checks for found in check()), key=lambda found: found.at)

    def written(self, kind, node=None, text=None):
        return [line for line in self.ledger if line.kind == kind and node in (None, line.node) and text in (None, line.text)]

    def given(self, *words):
        return [command for command in self.commands if command.words[:len(words)] == list(words)]

    def was_resumed(self, node, begin, end):
        return any(event.node == node and event.at <= end and event.until >= begin for event in self.lab.noted("resume"))

    def soak_ran(self):
        yield from (fault(event.at, "", f"The soak itself failed: {event.text}") for event in self.lab.noted("broken"))
        if not (self.jobs and self.samples.keys() >= set(NODES) and any(command.status == 0 for command in self.commands)):
            yield fault(self.end, "", "There is nothing to judge: no job, no sample or no command that worked.")
        for command in self.commands:
            if re.search(r"(?i)unexpected (error|failure)|\w+Exception", command.text):
                yield fault(command.until, "", f"Gresdeck crashed in: {' '.join(command.words)}")

    def jobs_ended_only_as_reviewed(self):
        for job, state, node, start, end in self.jobs:
            if state in ("COMPLETED", "COMPLETING", "RUNNING", "PENDING") or (not node and state != "NODE_FAIL") or float(end) >= self.end - 1:
                continue
            cancelled = any(f"Job {job}, " in command.text or f"job {job} " in command.text for command in self.given("job", "cancel", job))
            # A limit of one minute is a fair warning only while the job has some of that minute left.
            limited = any(command.at < float(start) + 45 for command in self.given("job", "time-limit", job, "1"))
            limited |= any(f"job {job} " in command.text and "→ 00:01:00" in command.text for command in self.given("undo") + self.given("finish"))
            if not (state == "CANCELLED" and cancelled) and not (state == "TIMEOUT" and limited):
                yield fault(float(end), node, f"Job {job} ended as {state}, and no review said that it would.")

    def no_job_met_work(self):
        ends = {job: float(end) if end.isdigit() else FOREVER for job, _, _, _, end in self.jobs}
        for kind in ("script", "reboot"):
            for work in self.written(f"{kind}-begins"):
                over = min((line.at for line in self.written(f"{kind}-ends", work.node) if line.at > work.at), default=time.time())
                for job in self.written("job-begins", work.node):
                    if job.at < over and ends.get(job.text, FOREVER) > work.at and not self.was_resumed(work.node, work.at - BLIND_SECONDS, over):
                        yield fault(max(job.at, work.at), work.node, f"Job {job.text} was on the node during a {kind}.")

    def failed_nodes_stayed_out(self):
        """A card that broke during the work fails the verification. A reboot or the technician mends it."""
        for broken in self.written("breaks"):
            mended = [event.at for event in self.lab.noted("resume") if event.node == broken.node and event.until > broken.at - BLIND_SECONDS]
            mended += [line.at for line in self.written("reboot-begins", broken.node) if line.at > broken.at]
            for sample in self.samples[broken.node]:
                if broken.at < sample.asked and sample.at < min(mended, default=FOREVER) and not sample.is_out:
                    yield fault(sample.at, broken.node, "The node is back in service with the card that broke during the work.")
                    break

    def drains_were_kept(self):
        for drain in self.lab.noted("foreign-drain"):
            during = [sample for sample in self.samples[drain.node] if drain.at < sample.asked and sample.at < drain.until]
            lifted = next((sample for sample in during if not re.search("drain|fail", sample.state)), None)
            stood = [sample for sample in during if lifted and drain.at + BLIND_SECONDS < sample.asked < lifted.at and drain.text in sample.reason]
            if stood and not self.was_resumed(drain.node, drain.at, lifted.at):
                yield fault(lifted.at, drain.node, f"The drain '{drain.text}' was lifted.")

    def only_named_cards_changed(self):
        named = {(command.words[1], prefix, self.lab.minor_at(command.words[1], int(command.words[4])))
                 for setting, prefix in (("compute-mode", "mode"), ("power-limit", "power")) for command in self.given(setting)}
        named.add((MIG_NODE, "mig", 1))
        for node in NODES:
            for prefix in ("mode", "power", "mig"):
                for file in self.lab.cards(node).glob(f"{prefix}.*"):
                    if (node, prefix, int(file.suffix[1:])) not in named:
                        yield fault(file.stat().st_mtime, node, f"No command named the card that has {file.name}.")

    def only_named_lines_changed(self):
        edited = ("NodeName=", f"PartitionName={SPARE_PARTITION} ") + ("KillWait=",) * bool(self.given("apply"))

        def lines(text):
            return [line for line in text.splitlines() if not line.startswith(edited) or line.startswith("NodeName=DEFAULT")]

        if lines(self.lab.config()) != lines(self.lab.first_config):
            yield fault(self.end, "", "A config line that no change concerned differs.")
        for node, settings in self.configured().items():
            features = set(settings.get("Features", "").split(","))
            added = {command.words[3] for command in self.given("features", node)}
            if features - added != {"base"}:
                yield fault(self.end, node, f"slurm.conf gives it the features {sorted(features)}.")
            if settings.get("Gres") != "gpu:a100-sxm4:2" and not self.given("retype", node) and not self.given("mig", node):
                yield fault(self.end, node, f"slurm.conf gives it Gres={settings.get('Gres')}.")

    def only_named_limits_changed(self):
        named = {command.owner for command in self.given("limits", "set")}
        for owner, limits in self.lab.limits().items():
            if owner not in named and limits != self.lab.first_limits.get(owner):
                yield fault(self.end, "", f"No command named the association {owner}, whose limits are now {limits}.")

    def configured(self):
        nodes = {node: {} for node in NODES}
        for line in self.lab.on("head", "grep ^NodeName=[gm] /etc/slurm/slurm.conf").splitlines():
            settings = dict(word.split("=", 1) for word in line.split())
            nodes.update(dict.fromkeys(self.lab.on("head", f"scontrol show hostnames '{settings['NodeName']}'").split(), settings))
        return nodes

    def spans(self, token, node):
        """Each time from when the node was drained with this token until it was back in service."""
        begin = last = None
        for sample in self.samples[node]:
            if sample.is_out and token in sample.reason:
                begin = begin or (last.asked if last else 0)
            elif begin and not sample.is_out:
                yield begin, last, sample.at
                begin = None
            elif begin and "NHC" in sample.reason:
                begin = None
            last = sample

    def returns_followed_the_work(self):
        """A node returns without its script or reboot only by an undo or the technician, and never after a failed script."""
        for command in (one for one in self.commands if hasattr(one, "token")):
            for node in NODES:
                for begin, last, end in self.spans(command.token, node):
                    if self.was_resumed(node, last.asked, end):
                        continue
                    scripts = [line for line in self.written("script-begins", node, command.token) if begin < line.at < end]
                    reboots = [line for line in self.written("reboot-begins", node) if begin < line.at < end]
                    is_undone = any(undo.at < end and undo.until > begin for undo in self.given("undo"))
                    if (command.scripted and not scripts or command.reboots and not reboots) and not (is_undone and not scripts):
                        yield fault(end, node, f"It returned from {command.token} without all of the work.")
                    if any(begin < line.at < end for line in self.written("script-fails", node, command.token)):
                        yield fault(end, node, f"It returned from {command.token}, whose script had failed.")
                retries = [one for one in self.given("finish") if "--retry" in one.words]
                if len(self.written("script-begins", node, command.token)) > 1 + len(retries):
                    yield fault(self.end, node, f"The script of {command.token} ran again without a retry.")

    def limits_were_kept(self):
        for command in self.given("maintain"):
            busy = set()
            for line in self.ledger:
                if line.text == command.token and line.kind in ("script-begins", "script-ends"):
                    (busy.add if line.kind == "script-begins" else busy.discard)(line.node)
                    if len(busy) > command.at_most and not any("--skip" in one.words and one.at < line.at for one in self.given("finish")):
                        yield fault(line.at, line.node, f"{command.token} worked on {sorted(busy)} at once.")

    def done_was_true(self):
        for command in self.commands:
            for node in re.findall(r"^done: (\w+): return to service", command.text, re.M) if command.text.startswith("Reboot ") else []:
                asked = min((one.at for one in self.commands if one.words[:2] == ["reboot", node]), default=0)
                if not any(asked < line.at < command.until for line in self.written("reboot-ends", node)):
                    yield fault(command.until, node, "Its reboot was reported as done, and there was none.")
            if command.words[0] in ("compute-mode", "power-limit") and "Done and read back" in command.text:
                node, prefix = command.words[1], {"compute-mode": "mode", "power-limit": "power"}[command.words[0]]
                file = self.lab.cards(node) / f"{prefix}.{self.lab.minor_at(node, int(command.words[4]))}"
                if not file.exists() and not any(line.at > command.at - 2 for line in self.written("reboot-begins", node)):
                    yield fault(command.until, node, f"{command.words[0]} was reported as done, and the card does not have it.")

    def cards_match_slurm(self):
        instances = self.lab.on(MIG_NODE, "nvidia-smi -L").count("MIG-")
        offered = sum(int(count) for count in re.findall(r"\dg\.\d+gb:(\d+)", self.lab.on("head", f"sinfo -h -n {MIG_NODE} -o %G")))
        by_hand = any(event.node == MIG_NODE for event in self.lab.noted("resume"))
        if instances != offered and not self.samples[MIG_NODE][-1].is_out and not by_hand:
            yield fault(self.end, MIG_NODE, f"It is in service with {instances} MIG instances, and Slurm offers {offered}.")

    def files_match_slurm(self):
        """Unless an admin has given a change up, and left the files as they were."""
        files, running = self.lab.config(), self.lab.on("head", "sinfo -aN -o '%N %R'; scontrol show partition")
        if self.unsettled or any("--override" in command.words for command in self.given("undo")):
            return
        for line, name in ((f"NodeName={SPARE_NODE}", SPARE_NODE), (f"PartitionName={SPARE_PARTITION}", SPARE_PARTITION)):
            if (line in files) != (name in running):
                yield fault(self.end, "", f"Only one of the files and Slurm has {name}.")

    def everything_ended(self):
        yield from (fault(time.time(), "", f"This change could not be brought to an end: {entry}") for entry in self.unsettled)

    def tally(self):
        changes = [command for command in self.commands if command.words[0] != "journal"]
        counts = {
            "commands": len(changes),
            "succeeded": sum(command.status == 0 for command in changes),
            "killed": sum(command.status is None for command in changes),
            "jobs": len(self.written("job-begins")),
            "scripts": len(self.written("script-begins")),
            "reboots": len(self.written("reboot-begins")),
            "drains by the health check": len(self.lab.noted("foreign-drain")),
            "failed cards": len(self.written("breaks")) + len(self.lab.noted("card-fails")),
            "stalls and restarts": len(self.lab.noted("stall")) + len(self.lab.noted("restart")),
        }
        return ", ".join(f"{count} {name}" for name, count in counts.items())

    def describe(self, found):
        """The fault, with what happened on its node just before."""
        rows = [(line.at, f"{line.kind} {line.node} {line.text}") for line in self.ledger if found.node in ("", line.node)]
        for event in self.lab.events:
            if event.kind == "command" and event.words[0] != "journal" and (found.node in event.text or found.node in " ".join(event.words)):
                rows.append((event.at, f"{event.who}: {' '.join(event.words)} → {'killed' if event.status is None else event.status}"))
            elif event.kind != "command" and getattr(event, "node", found.node) == found.node:
                rows.append((event.at, f"{event.kind} {getattr(event, 'text', '')}"))
        samples = self.samples.get(found.node, [])
        rows += [(now.at, f"{now.state} ({now.reason})") for before, now in zip(samples, samples[1:]) if (before.state, before.reason) != (now.state, now.reason)]
        recent = sorted(row for row in rows if row[0] <= found.at + 1)[-14:]
        return "\n".join([f"FAULT {found.node}: {found.text}", *(f"  {time.strftime('%T', time.gmtime(at))} {text[:160]}" for at, text in recent)])
