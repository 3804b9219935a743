package envtest_test

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/controllers"
)

const bucket = "records"

// startSeaweed serves S3 on loopback. Each identity's name is also its access key and its secret.
func startSeaweed(actions map[string]string) (address string) {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	var identities []string
	for name, action := range actions {
		identities = append(identities, fmt.Sprintf(`{"name": %q, "credentials": [{"accessKey": %[1]q, "secretKey": %[1]q}], "actions": [%q]}`, name, action))
	}
	Expect(os.WriteFile(filepath.Join(dir, "s3.json"), []byte(`{"identities": [`+strings.Join(identities, ",")+`]}`), 0o600)).To(Succeed())
	args := []string{
		"server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.raftHashicorp", "-master.electionTimeout=1s",
		"-master.volumeSizeLimitMB=8", "-volume.max=32", "-volume.minFreeSpace=0", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0",
		"-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock",
	}
	var held []net.Listener
	for _, port := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc", "s3.port"} {
		free := must(new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"))
		held, address = append(held, free), free.Addr().String()
		args = append(args, "-"+port+"="+strings.TrimPrefix(address, "127.0.0.1:"))
	}
	for _, free := range held {
		Expect(free.Close()).To(Succeed())
	}
	weed := exec.Command(filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "weed"), args...)
	weed.Dir, weed.Env, weed.Stderr = dir, []string{"HOME=" + dir, "TMPDIR=" + dir}, GinkgoWriter
	Expect(weed.Start()).To(Succeed())
	DeferCleanup(func() {
		Expect(weed.Process.Kill()).To(Succeed())
		_ = weed.Wait()
	})
	return address
}

var _ = Describe("A record in S3", func() {
	It("is stored before a Write, outlives its task, and is its tenant's alone to read", func() {
		address := startSeaweed(map[string]string{
			"installer": "Admin", "manager": "Write:" + bucket,
			"tenant": "Read:" + bucket + "/" + namespace + "/*", "neighbour": "Read:" + bucket + "/neighbour/*",
		})
		as := func(name string) *minio.Client {
			return must(minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(name, name, ""), Region: "us-east-1", MaxRetries: 1}))
		}
		get := func(name, key string) ([]byte, error) {
			object := must(as(name).GetObject(ctx, bucket, key, minio.GetObjectOptions{}))
			defer object.Close()
			return io.ReadAll(object)
		}
		put := func(name, key string) error {
			_, err := as(name).PutObject(ctx, bucket, key, strings.NewReader("x"), 1, minio.PutObjectOptions{})
			return err
		}
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: system, Name: "remit-s3"}}
		logIn := func(name string) {
			secret.ResourceVersion, secret.StringData = "", map[string]string{"AWS_ACCESS_KEY_ID": name, "AWS_SECRET_ACCESS_KEY": name}
			Expect(client.IgnoreAlreadyExists(admin.Create(ctx, secret.DeepCopy()))).To(Succeed())
			Expect(admin.Update(ctx, secret)).To(Succeed())
		}
		logIn("manager")
		manager.whileDown(func() {
			manager.audit = controllers.AuditOptions{Patience: 2 * time.Second, S3URL: "http://" + address + "/" + bucket, S3Region: "us-east-1", S3Secret: secret.Name}
		})
		DeferCleanup(func() { manager.whileDown(func() { manager.audit = controllers.AuditOptions{} }) })
		Eventually(func() error { return as("installer").MakeBucket(ctx, bucket, minio.MakeBucketOptions{}) }).WithTimeout(time.Minute).Should(Succeed())
		Eventually(put).WithArguments("installer", "neighbour/own").WithTimeout(time.Minute).Should(Succeed())

		task, r := startTask()
		key := func(first int) string { return fmt.Sprintf("%s/task/%s/%08d.jsonl", namespace, task.UID, first) }
		Expect(r.intend(soon(), 1)).To(Succeed())
		Expect(get("tenant", key(3))).To(ContainSubstring(`"intent"`))
		r.observe(1, "sent")
		r.succeed("done")
		Eventually(statusOf(task)).Should(HaveField("Phase", v1alpha1.PhaseSucceeded))
		inRecords := storedLines(task)
		Expect(admin.Delete(ctx, task)).To(Succeed())

		By("refusing the neighbour, and any change by the tenant")
		denied := MatchError(ContainSubstring("Access Denied"))
		Expect(get("neighbour", "neighbour/own")).To(BeEquivalentTo("x"))
		_, err := get("neighbour", key(1))
		Expect(err).To(denied)
		for _, name := range []string{"tenant", "neighbour"} {
			Expect(put(name, key(1))).To(denied)
			Expect(as(name).RemoveObject(ctx, bucket, key(1), minio.RemoveObjectOptions{})).To(denied)
		}

		By("verifying the objects")
		var lines []byte
		for object := range as("installer").ListObjects(ctx, bucket, minio.ListObjectsOptions{Prefix: namespace + "/", Recursive: true}) {
			lines = append(lines, must(get("tenant", object.Key))...)
		}
		Expect(lines).To(Equal(inRecords))
		Expect(verify(lines).Stdout).To(HavePrefix("Verified 8 entries, the whole record"))
		Expect(verify(must(get("tenant", key(1)))).Stderr).To(ContainSubstring("entry 3 is missing, and with it the end"))

		By("holding a Write while the bucket refuses, and then ending the task")
		next := createTask("next", taskSpec)
		r = run(next, 1)
		logIn("tenant")
		// The manager learns of the Secret by a watch.
		Eventually(func() error {
			r.observe(1, "read")
			return r.Sync(within(500 * time.Millisecond))
		}).ShouldNot(Succeed())
		Expect(r.intend(within(0), 2)).NotTo(Succeed())
		Eventually(statusOf(next)).Should(standAt(v1alpha1.PhaseFailed, v1alpha1.ReasonRecordUnavailable, "Access Denied"))
		Expect(r.Sync(within(300 * time.Millisecond))).NotTo(Succeed())
		Expect(verify(storedLines(next)).Stdout).To(ContainSubstring("the whole record"))
	})
})
