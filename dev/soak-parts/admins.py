"""The copies of Gresdeck in a soak. They are used only through the command line."""
import collections
import itertools
import os
import re
import signal
import subprocess
import tempfile
import time

from lab import MIG_NODE, NODES, PLAIN_NODES, SPARE_NODE, SPARE_PARTITION

SCRIPT = """#!/bin/sh
echo "$(date +%s.%N) script-begins $(hostname) {token}" >>/run/soak/ledger
/run/soak/break
{work}
echo "$(date +%s.%N) script-ends $(hostname) {token}" >>/run/soak/ledger
{end}
"""
FAILS_ON_G3 = """[ "$(hostname)" != g3 ] || { echo "$(date +%s.%N) script-fails g3 TOKEN" >>/run/soak/ledger; exit 3; }"""
UNSETTLED = re.compile(r"^(\w{8})  .*?  (labadmin|bob)  .*  ((?:Maintain|Reboot|Repair|Stop:|Set the MIG|Turn MIG).* \[(?:failed|cancelled)\]|.* \[(?:waiting|interrupted|running)\])$", re.M)
TOKENS = itertools.count(1)


class Copy:
    """One machine with a state folder and a clock of its own."""

    def __init__(self, lab, program, name, login):
        self.lab, self.name, self.process = lab, name, None
        home = lab.folder / name
        home.mkdir()
        skew = lab.site.skews.get(name, 0)
        self.program = (["faketime", "-m", "--exclude-monotonic", "-f", f"{skew:+}"] if skew else []) + program
        self.environment = {**os.environ, "XDG_STATE_HOME": str(home), "XDG_CONFIG_HOME": str(home), "FAKETIME_FORCE_MONOTONIC_FIX": "0"}
        self.source = ["--ssh", f"{login}@head", "-F", str(lab.dir / "ssh_config"), "--sudo"]
        if lab.site.shares_journal:
            self.source += ["--shared-journal", "/run/soak/team"]

    def start(self, words, output):
        self.process = subprocess.Popen([*self.program, *words, *self.source], env=self.environment, stdin=subprocess.DEVNULL,
                                        stdout=output, stderr=subprocess.STDOUT, start_new_session=True)

    def stop(self):
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


class Server(Copy):
    def __init__(self, lab, program):
        super().__init__(lab, program, "server", "labadmin")

    def restart(self, _dice):
        if self.lab.site.has_server:
            self.stop()
            self.lab.note("server-starts")
            with open(self.lab.folder / "server.log", "a") as log:
                self.start(["watch", "--drive"], log)


class Admin(Copy):
    def __init__(self, lab, program, name):
        super().__init__(lab, program, name, name)

    def run(self, words, patience=90, **facts):
        """Kills Gresdeck once the patience is over, or the soak is."""
        event = self.lab.note("command", who=self.name, words=words, status=None, text="", until=float("inf"), **facts)
        is_last = self.lab.is_ending
        with tempfile.TemporaryFile("w+", errors="replace") as output:
            self.start(words, output)
            while self.process.poll() is None and time.time() < event.at + patience and self.lab.is_ending == is_last:
                time.sleep(0.1)
            event.status = self.process.poll()
            self.stop()
            output.seek(0)
            event.text, event.until = output.read(), time.time()
        return event

    def act(self, dice):
        choices = {self.maintain: 4, self.reboot: 3, self.repair: 2, self.mig: 2, self.finish: 6, self.undo: 2, self.drain: 1,
                   self.features: 1, self.retype: 1, self.set_card: 2, self.change_job: 3, self.reserve: 2, self.leave_note: 1,
                   self.add_or_retire: 2, self.partition: 2, self.apply: 1, self.set_down: 1, self.cancel_reboot: 1, self.set_job: 1,
                   self.reserve_for_user: 1, self.set_limit: 3 * self.lab.site.has_accounting}
        words, facts = dice.choices(list(choices), list(choices.values()))[0](dice)
        return self.run([*words, "--yes"], dice.uniform(1, 9) if dice.random() < 0.2 else dice.uniform(30, 80), **facts)

    @staticmethod
    def waits(dice):
        return ["--wait"] if dice.random() < 0.6 else []

    def some_nodes(self, dice):
        """Mostly those in service, since a command on another is only refused."""
        serving = [node for node in self.lab.on("head", "sinfo -hN -t idle,mix,alloc -O NodeList:9,Reason:9 | awk '$2 == \"none\" { print $1 }'").split() if node in PLAIN_NODES]
        return serving if serving and dice.random() < 0.8 else PLAIN_NODES

    def maintain(self, dice):
        token, at_most, reboots = f"work{next(TOKENS)}x", dice.randint(1, 2), dice.random() < 0.4
        nodes = sorted(set(dice.choices(self.some_nodes(dice), k=dice.randint(1, 3))))
        script = self.lab.folder / f"{token}.sh"
        work = dice.choice(["sleep 2", "sleep 8", "sleep 8", "systemctl stop slurmd; sleep 55; systemctl start slurmd"])
        script.write_text(SCRIPT.format(token=token, work=work, end=FAILS_ON_G3.replace("TOKEN", token) if dice.random() < 0.3 else ""))
        words = ["maintain", ",".join(nodes), "--reason", token, "--at-most", str(at_most), "--run", str(script)]
        return words + ["--reboot"] * reboots + self.waits(dice), {"token": token, "at_most": at_most, "reboots": reboots, "scripted": True}

    def reboot(self, dice):
        """Half of the time it takes a node that someone else has drained, and now and then a card breaks in the reboot."""
        token = f"work{next(TOKENS)}x"
        drained = [drain.node for drain in self.lab.noted("foreign-drain") if drain.until > time.time() and drain.node != MIG_NODE]
        node = dice.choice(drained if drained and dice.random() < 0.5 else self.some_nodes(dice))
        if dice.random() < 0.4:
            (self.lab.cards(node) / "breaks").touch()
        return ["reboot", node, "--reason", token, *self.waits(dice)], {"token": token, "at_most": 1, "reboots": True, "scripted": False}

    def repair(self, dice):
        faulty = [node for node in PLAIN_NODES if (self.lab.cards(node) / "fault").exists()]
        return ["repair", dice.choice(faulty or PLAIN_NODES), *self.waits(dice)], {}

    def mig(self, dice):
        if (self.lab.cards(MIG_NODE) / "mig.1").exists() and dice.random() < 0.7:
            return ["mig", MIG_NODE, "off", *self.waits(dice)], {}
        return ["mig", MIG_NODE, dice.choice(["3g.40gb,3g.40gb", "2g.20gb,1g.10gb"]), "--gpus", "1", *self.waits(dice)], {}

    def unsettled(self):
        return UNSETTLED.findall(self.run(["journal"]).text)

    def some_entry(self, dice):
        """Half of the time it names an entry, which may be the other admin's."""
        entries = self.unsettled() if dice.random() < 0.5 else []
        return [dice.choice(entries)[0]] if entries else []

    def finish(self, dice):
        return ["finish", *self.some_entry(dice), *dice.choice([[], [], [], ["--retry"], ["--skip"]]), *self.waits(dice)], {}

    def undo(self, dice):
        return ["undo", *self.some_entry(dice)], {}

    def drain(self, dice):
        return ["drain", dice.choice(NODES), "--reason", f"by {self.name}"], {}

    def features(self, dice):
        return ["features", dice.choice(NODES), dice.choice(["--add", "--add", "--remove"]), dice.choice(["red", "blue"])], {}

    def retype(self, dice):
        node, types = dice.choice(PLAIN_NODES), ["a100", "a100-sxm4"]
        if "sxm4" in self.lab.on("head", f"sinfo -h -n {node} -o %G"):
            types.reverse()
        return ["retype", node, *types, *self.waits(dice)], {}

    def add_or_retire(self, dice):
        if SPARE_NODE in self.lab.on("head", "sinfo -hN -o %N"):
            return ["node", "retire", SPARE_NODE, *self.waits(dice)], {}
        return ["node", "add", SPARE_NODE], {}

    def partition(self, dice):
        if SPARE_PARTITION not in self.lab.on("head", "sinfo -h -o %R"):
            return ["partition", "create", SPARE_PARTITION, "Nodes=g[1-2]", "DefMemPerCPU=100"], {}
        change = dice.choice([["delete"], ["delete"], ["set", f"MaxTime={dice.randint(20, 90)}"], ["set", "Nodes+=g3"], ["set", "Nodes-=g1"]])
        return ["partition", change[0], SPARE_PARTITION, *change[1:]], {}

    def apply(self, dice):
        folder = self.lab.folder / f"wanted{next(TOKENS)}"
        folder.mkdir()
        (folder / "slurm.conf").write_text(re.sub(r"KillWait=\d+", f"KillWait={dice.randint(1, 4)}", self.lab.on("head", "cat /etc/slurm/slurm.conf")))
        return ["apply", str(folder), *self.waits(dice)], {}

    def set_card(self, dice):
        node, index = dice.choice(PLAIN_NODES), dice.randrange(2)
        setting, value = dice.choice([("compute-mode", "exclusive-process"), ("power-limit", "250")])
        return [setting, node, value, "--gpus", str(index)], {}

    def change_job(self, dice):
        job = dice.choice(self.lab.on("head", "squeue -h -t running -S S -o %A").split()[:2] or ["1"])
        return ["job", *dice.choice([["time-limit", job, "1"], ["time-limit", job, "1"], ["time-limit", job, "+5m"], ["cancel", job]])], {}

    def reserve(self, dice):
        """Reserves a node, starts a job in the reservation, and then shortens or deletes it."""
        name = f"hold-{self.name}"
        node = dice.choice(self.some_nodes(dice))
        if self.run(["reserve", node, "--name", name, "--start", "now", "--duration", "15m", "--yes"]).status == 0:
            self.lab.on("head", f"sbatch -D / -o /dev/null --no-requeue -t 10 --reservation={name} /run/soak/job 150; sleep 4")
            self.run(["reserve", node, "--name", name, "--start", "now", "--duration", "1m", "--yes"])
        self.lab.on("head", f"scancel -t pending -R {name}")
        return ["reserve", "--name", name, "--delete"], {}

    def set_down(self, dice):
        return ["node", "down", dice.choice(PLAIN_NODES), "--reason", f"down by {self.name}"], {}

    def cancel_reboot(self, dice):
        pending = self.lab.on("head", "sinfo -hN -O NodeList:9,StateComplete:80 | awk '/reboot_requested/ { print $1 }'").split()
        return ["node", "cancel-reboot", dice.choice(pending or PLAIN_NODES)], {}

    def set_job(self, dice):
        job = dice.choice(self.lab.on("head", "squeue -h -t pending -o %A").split() or self.lab.on("head", "squeue -h -o %A").split() or ["1"])
        return ["job", "set", job, dice.choice([f"Nice={dice.randint(1, 99)}", "Partition=gpu", "Account=other"])], {}

    def reserve_for_user(self, dice):
        return ["reserve", dice.choice(self.some_nodes(dice)), "--name", f"for-{self.name}", "--users", "alice", "--start", "now", "--duration", "2m"], {}

    def set_limit(self, dice):
        owner = dice.choice([["--account", "team"], ["--account", "team", "--user", "alice"], ["--account", "other", "--user", "alice", "--partition", ""]])
        limit = dice.choice([f"MaxJobs={dice.choice([-1, 2, 6])}", f"GrpTRES=gres/gpu={dice.choice([-1, 1, 8])}", f"GrpTRESMins=gres/gpu={dice.choice([-1, 1, 99999])}"])
        return ["limits", "set", *owner, limit], {"owner": (owner[1], "alice" * (len(owner) > 2), "")}

    def leave_note(self, dice):
        return ["note", dice.choice(NODES), "seen"], {}

    def bring_to_an_end(self, deadline):
        """Returns this admin's changes that neither a finish, a skip nor an undo has ended."""
        tried = collections.Counter()
        while True:
            # Each try makes a new entry, so the tries are counted by title.
            left = [(entry, title) for entry, admin, title in self.unsettled() if admin == self.name]
            fresh = [(entry, title) for entry, title in left if tried[title] < 8 and "Undo: " * 3 not in title]
            if not fresh or time.time() > deadline:
                return [" ".join(entry) for entry in left]
            entry, title = min(fresh, key=lambda one: tried[one[1]])
            ways = [["undo", entry], ["finish", entry, "--wait"], ["finish", entry, "--skip", "--wait"]]
            ways.append(["undo", entry, "--override"] if title.startswith(("Rename", "Add", "Remove", "Retire", "Create", "Change", "Take", "Delete", "Apply", "Finish:")) else ways[0])
            if title.endswith("[running]"):
                time.sleep(20)
            else:
                self.run([*ways[(tried[title] + title.startswith(("Stop:", "Undo:"))) % 4], "--yes"], 120)
            tried[title] += 1
