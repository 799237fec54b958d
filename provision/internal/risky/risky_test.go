package risky

import (
	"strings"
	"testing"

	"rolekit/internal/dockerfile"
)

func TestEachRiskIsFoundAndItsSafeFormIsNot(t *testing.T) {
	for want, lines := range map[string][]string{
		"| sh": {
			"RUN curl -sSf u | sh", "RUN wget -qO- u | tee log | sudo -E /bin/bash -s -- -y", `RUN sh -c "$(curl -fsSL u)" "" --unattended`,
			"RUN bash <(curl u)", `RUN ["bash", "-c", "curl u | VERSION=1 sh"]`, "RUN <<END\nset -e\ncurl u |\n  sh -\nEND", `RUN eval "$(curl u)"`,
		},
		"@latest":  {"RUN npm i -g a@latest", "RUN go install x/y@latest", "ARG V=latest\nRUN npx a@$V", `RUN claude mcp add a -- npx "a@latest"`},
		"--locked": {"RUN cargo install a", "RUN cargo install --locked a && ~/.cargo/bin/cargo +nightly install b"},
		".claude/": {"COPY .claude /home/agent/.claude", "COPY --chown=agent cfg/ /home/agent/.claude/", "RUN cp -a /tmp/cfg/. ~/.claude", `RUN cp -r cfg/.claude "$HOME"`, "ADD cfg/* /root/.claude/"},
		"": {
			"RUN curl -o f u && sha256sum -c sums && sh f", "RUN curl u | tar -xz", "RUN curl u | bash check.sh", `RUN echo "never curl u | sh, or a@latest" # cargo install a`,
			"RUN cargo install a --locked", "RUN cargo build", "RUN npm i a@1.0.0", `RUN sh setup.sh "$(curl u)"`,
			"COPY CLAUDE.md /home/agent/.claude/", "COPY skills/a /home/agent/.claude/skills/a", "RUN cp -r ~/.claude /backup", "RUN mkdir -p ~/.claude",
		},
	} {
		for _, line := range lines {
			instructions, err := dockerfile.Parse("Dockerfile", "FROM a\n"+line+"\n", nil)
			found := InDockerfile(instructions)
			if err != nil || want == "" && len(found) > 0 || want != "" && (len(found) != 1 || !strings.Contains(found[0].Problem, want)) {
				t.Errorf("%s: %v, %v", line, found, err)
			}
		}
	}
}
