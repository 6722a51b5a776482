"""The soak's cluster, and the record of what was done to it."""
import json
import os
import random
import shutil
import socket
import subprocess
import threading
import time
from types import SimpleNamespace

PLAIN_NODES = ["g1", "g2", "g3", "g4"]
MIG_NODE = "m1"
NODES = [*PLAIN_NODES, MIG_NODE]
# The admins add and retire this host, and create and delete this partition.
SPARE_NODE = "x1"
SPARE_PARTITION = "extra"
# The minors in PCI order. On g2 they differ from the order of the device files.
MINORS = {node: [1, 0] if node == "g2" else [0, 1] for node in NODES}

# Each writes to the ledger when it begins and ends. A card that is marked to break does so during the work.
# Under AutoDetect, one that breaks in a reboot is lost, so that the node registers invalid.
REBOOT = """#!/bin/bash
echo "$(date +%s.%N) reboot-begins $(hostname) -" >>/run/soak/ledger
setsid bash -c 'sleep 1; systemctl stop slurmd; cd /run/lab-gpus; rm -f mode.* power.* pm.* mig.* fault kmsg; /run/soak/break FAULT; sleep 12
  echo "$(date +%s.%N) reboot-ends $(hostname) -" >>/run/soak/ledger; cd /; sh -c "$(cat /var/spool/slurmd.service) -b"' </dev/null >/dev/null 2>&1 &
sleep 1
"""
BREAK = """#!/bin/sh
rm /run/lab-gpus/breaks 2>/dev/null || exit 0
echo "${1:-stuck} 0" >/run/lab-gpus/fault
echo "$(date +%s.%N) breaks $(hostname) -" >>/run/soak/ledger
"""
JOB = """#!/bin/sh
echo "$(date +%s.%N) job-begins $(hostname) $SLURM_JOB_ID" >>/run/soak/ledger
sleep "$1"
echo "$(date +%s.%N) job-ends $(hostname) $SLURM_JOB_ID" >>/run/soak/ledger
"""
# Without "safe", Slurm kills the running jobs of an account that has used up its GrpTRESMins.
ACCOUNTING = """\
AccountingStorageTRES=gres/gpu
AccountingStorageEnforce=limits
PriorityType=priority/multifactor
PriorityCalcPeriod=1
"""
ACCOUNTS = """sacctmgr -i add account team,other
sacctmgr -i add user alice account=team,other defaultaccount=team
sacctmgr -i add user alice account=other partition=gpu maxjobs=9
"""
SAMPLER = """while :; do
  now=$(date +%s.%N); nodes=$(sinfo -hN -O 'NodeList:|,StateComplete:|,Reason:' 2>/dev/null) && echo "$nodes" | sed "s/^/$now|$(date +%s.%N)|/"
  sleep 1
done >>/run/soak/samples"""


class Site:
    """The settings that a seed picks."""

    def __init__(self, dice):
        self.version = dice.choice(["22.05", "24.11", "24.11"])
        self.autodetect = self.version != "22.05" and dice.random() < 0.5
        self.config = dice.choice(["shared", "copy", "configless"])
        self.return_to_service = dice.choice([0, 1, 2, 2])
        self.slurmd_timeout = dice.choice([30, 30, 300])
        self.shares_journal = dice.random() < 0.7
        self.has_server = self.shares_journal and dice.random() < 0.6
        self.skews = {"labadmin": dice.choice([0, 0, -300]), "bob": dice.choice([0, -300, 300])}
        self.has_accounting = self.version != "22.05" and dice.random() < 0.7
        self.resume_timeout = dice.choice([5, 180])

    def __str__(self):
        return ", ".join(f"{key} {value}" for key, value in vars(self).items())


class Lab:
    def __init__(self, script, folder, site):
        self.script, self.folder, self.site = script, folder, site
        self.dir = folder / "lab"
        self.events, self.is_ending, self.sampler = [], False, None
        self.lock = threading.Lock()
        self.environment = {
            **os.environ,
            "LAB_DIR": str(self.dir),
            "LAB_PORT": str(free_port()),
            "LAB_SLURM": site.version,
            "LAB_CONFIG": site.config,
            "LAB_NVML": str(int(site.autodetect)),
            "LAB_ACCOUNTING": str(int(site.has_accounting)),
            "LAB_WAIT": "180",
        }

    def __enter__(self):
        try:
            subprocess.run([self.script, "up", self.write_layout()], env=self.environment, check=True, stdout=subprocess.DEVNULL)
            self.on("head", """mkdir -m 1777 /run/soak; install -m 666 /dev/null /run/soak/ledger; install -d -m 2770 -g labadmin /run/soak/team
                echo 'bob ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/soak; sed -i 's/^labadmin:x:.*:$/&bob/' /etc/group""")
            for name, text in {"reboot": REBOOT.replace("FAULT", "lost" if self.site.autodetect else "stuck"), "break": BREAK, "job": JOB}.items():
                self.on("head", f"cat >/run/soak/{name}; chmod 755 /run/soak/{name}", text)
            self.first_config, self.first_limits = self.config(), self.limits()
            self.sampler = subprocess.Popen([self.script, "on", "head", "sh", "-c", SAMPLER], env=self.environment, stderr=subprocess.DEVNULL)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        subprocess.run([self.script, "down"], env=self.environment, check=False, stdout=subprocess.DEVNULL)
        if self.sampler:
            self.sampler.kill()
            self.sampler.wait()

    def write_layout(self):
        site, layout = self.site, self.folder / "layout"
        usual = (self.script.parent / "cluster/slurm.conf").read_text().split("NodeName=")[0].splitlines()
        dropped = ("ReturnToService", "GresTypes") + (("SlurmdParameters",) if site.autodetect else ())
        layout.mkdir()
        (layout / "slurm.conf").write_text("\n".join([
            *(line for line in usual if not line.startswith(dropped)),
            f"ReturnToService={site.return_to_service}",
            f"SlurmdTimeout={site.slurmd_timeout}",
            "RebootProgram=/run/soak/reboot",
            f"ResumeTimeout={site.resume_timeout}",
            "GresTypes=gpu",
            "MinJobAge=7200",
            "NodeName=DEFAULT Sockets=2 CoresPerSocket=8 ThreadsPerCore=1 RealMemory=2000",
            "NodeName=g[1-4],m1 Gres=gpu:a100-sxm4:2 Features=base",
            "PartitionName=gpu Nodes=ALL Default=YES DefMemPerCPU=100\n",
        ]))
        (layout / "gres.conf").write_text(
            "AutoDetect=nvml\n" if site.autodetect else "NodeName=g[1-4],m1 Name=gpu Type=a100-sxm4 File=/dev/nvidia[0-1]\n")
        (layout / "hardware.txt").write_text("".join(
            f"{node} {' '.join(f'{minor}=A100-SXM4-80GB' for minor in MINORS[node])}\n" for node in NODES) + f"{SPARE_NODE} 0=A100-SXM4-80GB spare\n")
        (layout / "accounting").mkdir()
        (layout / "accounting/slurm.conf").write_text(ACCOUNTING)
        (layout / "accounting/setup").write_text(ACCOUNTS)
        return layout

    def on(self, host, commands, text=""):
        """Runs shell commands as root. A failure is expected while slurmctld is away, and gives an empty text."""
        done = subprocess.run([self.script, "on", host, "sh", "-c", commands], env=self.environment, input=text, text=True, capture_output=True, check=False)
        return done.stdout if done.returncode == 0 else ""

    def config(self):
        return self.on("head", "cat /etc/slurm/slurm.conf /etc/slurm/gres.conf")

    def limits(self):
        """The limits that are set, by account, user and partition."""
        rows = self.on("head", "sacctmgr -nP show assoc woplimits format=account,user,partition,maxjobs,grptres,grptresmins")
        return {tuple(cells[:3]): cells[3:] for cells in (row.split("|") for row in rows.splitlines())}

    def cards(self, node):
        return self.dir / "hosts" / node / "gpus"

    def minor_at(self, node, index):
        """Slurm orders the cards as gres.conf lists them, and under AutoDetect by PCI address."""
        return MINORS[node][index] if self.site.autodetect else index

    def note(self, kind, **facts):
        event = SimpleNamespace(at=time.time(), kind=kind, **facts)
        with self.lock:
            self.events.append(event)
        return event

    def noted(self, kind):
        with self.lock:
            return [event for event in self.events if event.kind == kind]

    def keep_logs(self):
        for name in ("ledger", "samples"):
            (self.folder / name).write_text(self.on("head", f"cat /run/soak/{name}"))
        (self.folder / "events.json").write_text(json.dumps([vars(event) for event in self.events], indent=1))
        for log in self.dir.glob("hosts/*/slurm*.log"):
            shutil.copy(log, self.folder / f"{log.parent.name}-{log.name}")


def free_port():
    while True:
        port = random.SystemRandom().randrange(10_000, 32_000)
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) != 0:
                return port
